#include "target/sampler/thread.h"

#include <sys/prctl.h>

struct hc_libc hc_libc;
HC_THREAD_LOCAL struct hc_thread *hc_this_thread;
struct hc_thread *_Atomic hc_all_threads;
pid_t hc_own_pid;

void hc_thread_refresh_name(struct hc_thread *thread)
{
    syscall(SYS_prctl, PR_GET_NAME, thread->identity.name, 0, 0, 0);
}
