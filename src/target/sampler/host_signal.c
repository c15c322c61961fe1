#include "target/sampler/host_signal.h"

#include "base/pages.h"
#include "base/prefetch.h"
#include "stacks/unwind/module.h"

#include <errno.h>
#include <string.h>

enum { EMPTY, CHANGING, FULL };

/* Marks the signal that tells a thread to take what is held for the process. */
#define NUDGE_COOKIE ((void *)0x686f746e7564)

/* A writer fills the next action and then points to it, so a reader never waits or sees half. */
enum { ACTIONS = 8 };
HC_LARGE static struct sigaction actions[ACTIONS];
static _Atomic unsigned actions_written;
static const struct sigaction *_Atomic host_action;

static void (*our_handler)(int, siginfo_t *, void *);
static struct hc_held_signal held_for_process;
static _Atomic hc_signal_set read_by_signalfd;
static _Atomic bool host_is_go;

/* A second signal merges with a held one, as it would in the kernel. */
static void hold(struct hc_held_signal *held, const siginfo_t *info)
{
    int state = EMPTY;

    if (atomic_compare_exchange_strong(&held->state, &state, CHANGING)) {
        held->info = *info;
        held->state = FULL;
    }
}

static bool take(struct hc_held_signal *held, siginfo_t *info)
{
    int state = FULL;

    if (held->state != FULL || !atomic_compare_exchange_strong(&held->state, &state, CHANGING))
        return false;
    *info = held->info;
    held->state = EMPTY;
    return true;
}

/* The flags and the mask tell the runtime's handler from one in the C part of the same file. */
static bool is_go_handler(const struct sigaction *action)
{
    struct hc_mapped_module module;

    return action->sa_flags & SA_ONSTACK &&
           !(hc_possible_companions() & ~hc_signal_set_of(&action->sa_mask)) &&
           hc_module_find((uintptr_t)action->sa_handler, &module) && hc_module_is_go(&module);
}

static void remember_action(const struct sigaction *action)
{
    struct sigaction *next = &actions[actions_written++ % ACTIONS];

    *next = *action;
    host_action = next;
    host_is_go = hc_clock_signal == SIGURG && is_go_handler(action);
}

/* Our signal comes only as a thread returns to user code, so SA_RESTART is the host's choice. */
static int install_for(const struct sigaction *host)
{
    struct sigaction ours = {
        .sa_sigaction = our_handler,
        .sa_flags = SA_SIGINFO | SA_ONSTACK |
                    (hc_is_handler(host) ? host->sa_flags & SA_RESTART : SA_RESTART),
    };

    /* sigfillset() would leave out glibc's own signals, and one of those cancels the thread. */
    memset(&ours.sa_mask, 0xff, sizeof ours.sa_mask);
    return hc_libc.sigaction(hc_clock_signal, &ours, NULL) == 0 ? 0 : errno;
}

int hc_host_signal_install(void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction found = {0};

    our_handler = handler;
    if (hc_libc.sigaction(hc_clock_signal, NULL, &found) < 0)
        return errno;
    remember_action(&found);
    return install_for(&found);
}

bool hc_host_signal_is_installed(void)
{
    return host_action != NULL;
}

static bool is_ours(const struct sigaction *action)
{
    return action->sa_sigaction == our_handler;
}

/* A child of vfork() shares our memory but not our handlers, so it must not change our notes. */
static void set_action_in_child(const struct sigaction *action, struct sigaction *old)
{
    hc_libc.sigaction(hc_clock_signal, action, old);
    if (old && is_ours(old))
        *old = *host_action;
}

/* What sigaction() would read back: libc adds its way out of a handler, and the kernel tidies. */
static struct sigaction as_stored(struct sigaction action)
{
    const hc_signal_set unblockable = hc_signal_bit(SIGKILL) | hc_signal_bit(SIGSTOP);
    struct sigaction real = {0};

    hc_libc.sigaction(hc_clock_signal, NULL, &real);
    action.sa_flags |= real.sa_flags & ~(SA_SIGINFO | SA_ONSTACK | SA_RESTART);
    action.sa_restorer = real.sa_restorer;
    hc_store_signal_set(&action.sa_mask, hc_signal_set_of(&action.sa_mask) & ~unblockable);
    return action;
}

static void discard_held(void)
{
    siginfo_t discarded;

    take(&held_for_process, &discarded);
    for (struct hc_thread_state *thread = hc_all_threads; thread; thread = thread->next)
        take(&thread->host.held, &discarded);
}

void hc_host_signal_set_action(const struct sigaction *action, struct sigaction *old)
{
    if (getpid() != hc_own_pid) {
        set_action_in_child(action, old);
        return;
    }

    struct sigaction previous = *host_action;
    if (action) {
        install_for(action);

        struct sigaction stored = as_stored(*action);
        remember_action(&stored);
        if (!hc_is_handler(action)) /* ignoring a signal discards a pending one */
            discard_held();
    }
    if (old)
        *old = previous;
}

bool hc_host_signal_ignore_for_real(void)
{
    const struct sigaction *host = host_action;
    struct sigaction real;

    return host && host->sa_handler == SIG_IGN &&
           hc_libc.sigaction(hc_clock_signal, NULL, &real) == 0 && is_ours(&real) &&
           hc_libc.sigaction(hc_clock_signal, host, NULL) == 0;
}

void hc_host_signal_reinstall(void)
{
    install_for(host_action);
}

bool hc_host_signal_has_handler(void)
{
    return hc_is_handler(host_action);
}

bool hc_host_view_blocks(const struct hc_host_view *view, hc_signal_set real_mask)
{
    return view->blocks && !(view->blocked_with & ~real_mask);
}

bool hc_host_signal_is_held(const struct hc_thread_state *thread)
{
    return thread->host.held.state == FULL || held_for_process.state == FULL;
}

/* Runs the host's handler as the kernel would have. */
static void forward(struct hc_thread_state *thread, siginfo_t *info, ucontext_t *context)
{
    struct sigaction action = *host_action;

    if (!hc_is_handler(&action))
        return;
    if (action.sa_flags & SA_RESETHAND) {
        struct sigaction reset = action;

        reset.sa_handler = SIG_DFL;
        remember_action(&reset);
    }

    hc_signal_set mask = hc_signal_set_of(&context->uc_sigmask) | hc_signal_set_of(&action.sa_mask);
    bool blocked_before = thread && thread->host.blocks;
    hc_change_mask(SIG_SETMASK,
                   action.sa_flags & SA_NODEFER ? mask : mask | hc_signal_bit(hc_clock_signal));
    /* The kernel too passes all three arguments to any handler. */
    action.sa_sigaction(hc_clock_signal, info, context);
    if (thread)
        thread->host.blocks = blocked_before;
}

static void send_to_thread(pid_t tid, const siginfo_t *info)
{
    syscall(SYS_rt_tgsigqueueinfo, hc_own_pid, tid, hc_clock_signal, info);
}

/* Naming the process by the caller's own tid lets us keep the sender's details. */
static void send_to_process(const struct hc_thread_state *caller, const siginfo_t *info)
{
    syscall(SYS_rt_sigqueueinfo, caller->identity.tid, hc_clock_signal, info);
}

static bool take_from_kernel(siginfo_t *info)
{
    hc_signal_set ours = hc_signal_bit(hc_clock_signal);

    return syscall(SYS_rt_sigtimedwait, &ours, info, &(struct timespec){0}, sizeof ours) > 0;
}

bool hc_host_signal_take_waiting_clock_signal(struct hc_thread_state *thread, siginfo_t *info)
{
    if (!host_is_go || !take_from_kernel(info))
        return false;
    if (hc_clock_sent(&thread->clock, info))
        return true;
    send_to_thread(thread->identity.tid, info);
    return false;
}

static bool is_nudge(const siginfo_t *info)
{
    return info->si_code == SI_QUEUE && info->si_value.sival_ptr == NUDGE_COOKIE;
}

static void nudge(const struct hc_thread_state *thread)
{
    siginfo_t info = {.si_signo = hc_clock_signal, .si_code = SI_QUEUE};

    info.si_value.sival_ptr = NUDGE_COOKIE;
    send_to_thread(thread->identity.tid, &info);
}

HC_HOT void hc_host_signal_after_sample(struct hc_thread_state *thread, siginfo_t *info,
                                        ucontext_t *context)
{
    if (held_for_process.state == FULL && !thread->host.blocks)
        nudge(thread);
    if (host_is_go && !hc_host_view_blocks(&thread->host, hc_signal_set_of(&context->uc_sigmask)))
        forward(thread, info, context);
}

/* A thread that unblocks at this moment looks at what is held afterwards, so one of us sees it. */
static void nudge_a_taker(void)
{
    for (struct hc_thread_state *thread = hc_all_threads; thread; thread = thread->next) {
        if (thread->is_live && (!thread->host.blocks || thread->host.is_waiting)) {
            nudge(thread);
            return;
        }
    }
}

static void set_handed_over(struct hc_thread_state *thread, bool handed_over)
{
    thread->host.is_handed_over = handed_over;
    thread->clock.wants_spare_signal = false;
    thread->clock.is_wanted = !handed_over;
    hc_clock_update(&thread->clock);
}

/* Blocks the signal for real from the handler's return, and sends it again. */
static void leave_to_kernel(struct hc_thread_state *thread, const siginfo_t *info,
                            ucontext_t *context)
{
    set_handed_over(thread, true);
    hc_discard_signal(hc_signal_bit(hc_clock_signal)); /* a last clock signal */
    sigaddset(&context->uc_sigmask, hc_clock_signal);
    if (info->si_code == SI_TKILL)
        send_to_thread(thread->identity.tid, info);
    else
        send_to_process(thread, info);

    int spare = hc_spare_signal;
    thread->clock.wants_spare_signal =
        spare && !(hc_signal_set_of(&context->uc_sigmask) & hc_signal_bit(spare));
    hc_clock_update(&thread->clock);
}

void hc_host_signal_receive(struct hc_thread_state *thread, siginfo_t *info, ucontext_t *context)
{
    if (is_nudge(info) && !take(&held_for_process, info))
        return;
    if (!thread || getpid() != hc_own_pid || thread->host.is_waiting) {
        forward(NULL, info, context);
    } else if (!hc_host_view_blocks(&thread->host, hc_signal_set_of(&context->uc_sigmask))) {
        thread->host.blocks = false;
        forward(thread, info, context);
    } else if (read_by_signalfd & hc_signal_bit(hc_clock_signal)) {
        leave_to_kernel(thread, info, context);
    } else if (info->si_code == SI_TKILL) {
        hold(&thread->host.held, info);
    } else {
        hold(&held_for_process, info);
        nudge_a_taker();
    }
}

void hc_host_signal_release(struct hc_thread_state *thread)
{
    siginfo_t info;
    bool sent = take(&thread->host.held, &info);

    if (sent)
        send_to_thread(thread->identity.tid, &info);
    /* While the signal is really blocked, a second one would merge with the first. */
    if (!(sent && thread->host.is_handed_over) && take(&held_for_process, &info))
        send_to_thread(thread->identity.tid, &info);
}

void hc_host_signal_note_signalfd(hc_signal_set set)
{
    read_by_signalfd |= set;
}

void hc_host_signal_hand_over(struct hc_thread_state *thread)
{
    set_handed_over(thread, true); /* first, so that no clock signal is left pending */
    hc_change_mask(SIG_BLOCK, hc_signal_bit(hc_clock_signal));
    thread->host.is_waiting = true;
    hc_host_signal_release(thread);
}

void hc_host_signal_take_back(struct hc_thread_state *thread)
{
    thread->host.is_waiting = false;
    thread->host.is_handed_over = false;
    hc_change_mask(SIG_UNBLOCK, hc_signal_bit(hc_clock_signal));
    /* A signal that is still pending may just have gone back to the kernel. */
    if (!thread->host.is_handed_over)
        set_handed_over(thread, false);
}

bool hc_host_signal_claim(struct hc_thread_state *thread, siginfo_t *info)
{
    return is_nudge(info) ? take(&held_for_process, info) : !hc_clock_sent(&thread->clock, info);
}

static void give_back(struct hc_thread_state *thread)
{
    siginfo_t info;

    /* The thread's queue may hold one of ours and one of the host's, and the process's another. */
    for (int left = 3; left > 0 && take_from_kernel(&info); left--)
        if (hc_host_signal_claim(thread, &info))
            hold(info.si_code == SI_TKILL ? &thread->host.held : &held_for_process, &info);
    hc_libc.sigaction(hc_clock_signal, host_action, NULL);
    if (take(&thread->host.held, &info))
        send_to_thread(thread->identity.tid, &info);
    if (take(&held_for_process, &info))
        send_to_process(thread, &info);
}

hc_signal_set hc_host_signal_move(struct hc_thread_state *thread, int signal_number,
                                  hc_signal_set mask)
{
    if (hc_host_view_blocks(&thread->host, mask))
        mask |= hc_signal_bit(hc_clock_signal);
    set_handed_over(thread, true);
    give_back(thread);

    hc_clock_signal = signal_number;
    hc_host_signal_install(our_handler);
    thread->host.blocks = mask & hc_signal_bit(signal_number);
    thread->host.blocked_with = mask & hc_possible_companions();
    thread->host.blocks_all_but_ours = hc_blocks_all_but_ours(mask);
    set_handed_over(thread, false);
    return mask & ~hc_signal_bit(signal_number);
}

void hc_host_signal_after_fork(void)
{
    held_for_process.state = EMPTY;
    if (host_action && host_action->sa_handler == SIG_IGN) /* another thread may be in an exec */
        hc_host_signal_reinstall();
}
