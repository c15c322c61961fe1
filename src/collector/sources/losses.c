#include "collector/sources/losses.h"

/*
 * The other records lose nothing by being refused: a description is sent when it is next needed, a
 * death is seen without an exit, and code that lacks a piece is logged without its bytes.
 */
static const struct {
    enum hc_record_type type;
    const char *key;
    const char *detail;
} refusals[] = {
    {HC_RECORD_PROCESS, HC_KEY_EVENTS_LATE, "processes"},
    {HC_RECORD_SETTING, HC_KEY_EVENTS_LATE, "changes of settings"},
    {HC_RECORD_RESET, HC_KEY_EVENTS_LATE, "resets"},
    {HC_RECORD_NOTE, HC_KEY_EVENTS_LATE, "notes"},
    {HC_RECORD_TRIGGER, HC_KEY_EVENTS_LOST, "triggers"},
    {HC_RECORD_THREAD_END, HC_KEY_EVENTS_LOST, "threads' last names"},
    {HC_RECORD_CODE_FREED, HC_KEY_EVENTS_LOST, "frees of compiled code"},
    {HC_RECORD_COMPILE, HC_KEY_COMPILES_LOST, NULL},
};

static void tell(uint64_t *told, uint64_t count, uint64_t most, struct hc_notes *notes,
                 const char *key, const char *detail)
{
    if (count <= *told || count > most)
        return;
    hc_notes_add(notes, key, detail, count - *told);
    *told = count;
}

void hc_tell_losses(struct hc_losses_told *told, const struct hc_channel *channel, uint64_t most,
                    struct hc_window *window)
{
    tell(&told->lost_samples[HC_LOST_RING_FULL], channel->lost_samples[HC_LOST_RING_FULL], most,
         &window->losses, "ring full", NULL);
    tell(&told->lost_samples[HC_LOST_LEDGER_BUSY], channel->lost_samples[HC_LOST_LEDGER_BUSY], most,
         &window->notes, HC_KEY_LEDGER_BUSY,
         "some samples are in the profile, but no trigger saw them");
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        tell(&told->refused[refusals[i].type], channel->refused[refusals[i].type], most,
             &window->notes, refusals[i].key, refusals[i].detail);
}
