/* preemption.c - a target that passes for Go's runtime, and uses SIGURG as that does. */
#include "target/signals/host.h"

#include <semaphore.h>
#include <sys/syscall.h>

enum { REQUESTS = 20000 };

#ifdef WITH_GO_NOTE
__asm__(".pushsection .note.go.buildid, \"a\", %note\n"
        ".balign 4\n"
        ".long 4, 4, 4\n"
        ".ascii \"Go\\0\\0test\"\n"
        ".popsection");
#else
const char _cgo_topofstack[] = "";
#endif

static atomic_bool is_wanted;
static atomic_bool is_over;
static sem_t preempted;

static void preempt(int number)
{
    (void)number;
    if (atomic_exchange(&is_wanted, false))
        sem_post(&preempted);
}

static void *run_goroutines(void *unused)
{
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &(sigset_t){0}, NULL, NSIG / 8);
    while (!is_over)
        continue;
    return unused;
}

static bool await_preemption(void)
{
    struct timespec limit = {.tv_sec = time(NULL) + 5};

    while (sem_timedwait(&preempted, &limit) < 0)
        if (errno != EINTR)
            return false;
    return true;
}

/* No request is ever repeated. A busy machine has time for fewer of them. */
int main(void)
{
    handle_masked(SIGURG, preempt, SA_ONSTACK | SA_RESTART, everything());
    sem_init(&preempted, 0, 0);
    change_mask(SIG_SETMASK, everything());

    pthread_t thread = start_thread(run_goroutines);
    time_t end = time(NULL) + 2;
    for (int i = 0; i < REQUESTS && time(NULL) < end; i++) {
        is_wanted = true;
        REQUIRE(pthread_kill(thread, SIGURG) == 0 && await_preemption());
    }
    is_over = true;
    pthread_join(thread, NULL);
    work(WORK_MS);
    return 0;
}
