#include "target/session/mistakes.h"

#include "target/clock/clock.h"
#include "target/common/messages.h"
#include "target/triggers/own_ledger.h"

static _Atomic bool has_warned[HC_MISMATCHES];
static _Atomic unsigned host_steps;

static const char *settings_warning(enum hc_mismatch kind)
{
    double values[HC_NUMERIC_SETTINGS];

    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        values[id] = hc_own_ledger_setting(id);
    return hc_settings_warning_of(kind, values);
}

void hc_warn_of_settings(void)
{
    for (int kind = 0; kind < HC_MISMATCHES && hc_clocks_are_on(); kind++) {
        const char *warning = settings_warning(kind);

        if (warning && !atomic_exchange(&has_warned[kind], true))
            hc_say("%s", warning);
    }
}

void hc_skip_settings_warning(void)
{
    for (int kind = 0; kind < HC_MISMATCHES; kind++)
        has_warned[kind] = settings_warning(kind) != NULL;
}

void hc_note_host_step(enum hc_host_step step)
{
    /* Read first, as threads that switch coroutines come here all the time. */
    if (!(atomic_load_explicit(&host_steps, memory_order_relaxed) & step))
        host_steps |= step;
}

static bool may_have_unread_frames(void)
{
    unsigned steps = atomic_load_explicit(&host_steps, memory_order_relaxed);

    return steps == (HC_REGISTERED_CODE | HC_OFFERED_FRAMES) && hc_clocks_are_on();
}

void hc_warn_of_unread_frames(void)
{
    if (may_have_unread_frames() &&
        !(atomic_fetch_or(&host_steps, HC_KNOWS_OF_FRAMES) & HC_KNOWS_OF_FRAMES) &&
        hc_own_ledger_setting(HC_FRAMES) == HOTCHARGE_FRAMES_NATIVE)
        hc_say("the VM's shadow stack or safepoints are ignored while frames is native, so its "
               "interpreted code gets no samples; set frames to guest");
}

/* hotcharge_stack_use() cannot speak, as it is signal-safe; and it may be the host's last call. */
__attribute__((destructor)) static void warn_at_exit(void)
{
    if (!may_have_unread_frames())
        return;
    hc_forget_logger();
    hc_warn_of_unread_frames();
}
