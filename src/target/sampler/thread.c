#include "target/sampler/thread.h"

#include <sys/prctl.h>

HC_THREAD_LOCAL struct hc_thread_state *hc_this_thread;
struct hc_thread_state *_Atomic hc_all_threads;
pid_t hc_own_pid;
void (*_Atomic hc_on_invitation)(ucontext_t *context);

void hc_thread_refresh_name(struct hc_thread_state *thread)
{
    syscall(SYS_prctl, PR_GET_NAME, thread->identity.name, 0, 0, 0);
}

bool hc_thread_is_alone(void)
{
    for (struct hc_thread_state *thread = hc_all_threads; thread; thread = thread->next)
        if (thread != hc_this_thread && thread->memory)
            return false;
    return hc_this_thread != NULL;
}
