#include "target/threads/strangers.h"

#include "base/pages.h"
#include "target/sampler/invitation.h"
#include "target/threads/registry.h"
#include "target/threads/stack_bounds.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* Any more wait for a later search. */
enum { MOST_INVITATIONS = 4096 };

HC_LARGE static struct invitation {
    _Atomic pid_t tid;                      /* 0 while the place is free */
    struct hc_thread_state *_Atomic record; /* until the thread takes it */
    int timer;
    bool is_listed; /* by the search that is under way */
} invitations[MOST_INVITATIONS];

static _Atomic int places_used;
static pthread_mutex_t searching = PTHREAD_MUTEX_INITIALIZER;

static struct invitation *invitation_for(pid_t tid)
{
    for (int place = 0; place < places_used; place++)
        if (invitations[place].tid == tid)
            return &invitations[place];
    return NULL;
}

/* Runs in the handler. */
static void accept_invitation(ucontext_t *context)
{
    struct invitation *invitation = hc_thread_is_stranger() ? invitation_for(gettid()) : NULL;
    struct hc_thread_state *record = invitation ? atomic_exchange(&invitation->record, NULL) : NULL;

    if (!record)
        return;
    record->stack = hc_stack_of_interrupted_thread();
    hc_thread_begin_in_handler(record, context);
}

static bool has_record(pid_t tid)
{
    for (const struct hc_thread_state *thread = hc_all_threads; thread; thread = thread->next)
        if (thread->is_live && thread->identity.tid == tid)
            return true;
    return false;
}

static void withdraw(struct invitation *invitation)
{
    struct hc_thread_state *record = atomic_exchange(&invitation->record, NULL);

    syscall(SYS_timer_delete, invitation->timer);
    if (record)
        hc_thread_discard(record);
    invitation->tid = 0;
}

static int invite(pid_t tid)
{
    struct invitation *invitation = invitation_for(0);
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = hc_clock_signal,
        .sigev_value.sival_ptr = HC_INVITATION_COOKIE,
        ._sigev_un._tid = tid,
    };

    if (!invitation && places_used == MOST_INVITATIONS)
        return ENOSPC;
    if (!invitation)
        invitation = &invitations[places_used++];
    if (syscall(SYS_timer_create, hc_cpu_clock_of(tid), &event, &invitation->timer) < 0)
        return errno == EINVAL ? 0 : errno; /* it has ended */
    invitation->record = hc_thread_prepare(0, false);
    if (!invitation->record) {
        withdraw(invitation);
        return ENOMEM;
    }
    invitation->is_listed = true;
    invitation->tid = tid;
    syscall(SYS_timer_settime, invitation->timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1},
            NULL);
    return 0;
}

static int search(DIR *threads)
{
    int error = 0;

    for (const struct dirent *entry; (entry = readdir(threads));) {
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);

        if (tid <= 0 || has_record(tid))
            continue;

        struct invitation *invitation = invitation_for(tid);
        if (invitation)
            invitation->is_listed = true;
        else if (!error)
            error = invite(tid);
    }
    for (struct invitation *each = invitations; each < invitations + places_used; each++) {
        if (each->tid && !each->is_listed)
            withdraw(each);
        each->is_listed = false;
    }
    return error;
}

static bool threads_begin_with_us;

static void check_wrapper(void)
{
    Dl_info creator;
    Dl_info ourselves;

    threads_begin_with_us = dladdr(dlsym(RTLD_DEFAULT, "pthread_create"), &creator) &&
                            dladdr(invitations, &ourselves) &&
                            creator.dli_fbase == ourselves.dli_fbase;
}

int hc_strangers_invite(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    /* One that our wrapper has just created could accept, and then be given a second record. */
    pthread_once(&once, check_wrapper);
    if (threads_begin_with_us)
        return 0;
    if (!hc_threads_can_begin_in_handler())
        return ENOTSUP;

    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return errno;
    hc_on_invitation = accept_invitation;
    pthread_mutex_lock(&searching);
    int error = search(threads);
    pthread_mutex_unlock(&searching);
    closedir(threads);
    return error;
}

/* The timers are the parent's, and the registry has taken back the records. */
void hc_strangers_after_fork(void)
{
    searching = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    for (; places_used > 0; places_used--)
        invitations[places_used - 1] = (struct invitation){0};
}
