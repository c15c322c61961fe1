/* threads.c - the calls that make a thread, which may come before our constructor has run. */
#include "target/common/next.h"
#include "target/session/startup.h"
#include "target/threads/create.h"

HC_WRAPPER int pthread_create(pthread_t *restrict id, const pthread_attr_t *restrict attributes,
                              void *(*routine)(void *), void *restrict argument)
{
    return hc_startup() == 0 ? hc_create_thread(id, attributes, routine, argument, false)
                             : hc_next()->pthread_create(id, attributes, routine, argument);
}

HC_WRAPPER int thrd_create(thrd_t *id, thrd_start_t routine, void *argument)
{
    return hc_startup() == 0 ? hc_create_c11_thread(id, routine, argument)
                             : hc_next()->thrd_create(id, routine, argument);
}
