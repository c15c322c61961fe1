#include "views/top/plain.h"

#include "views/top/frame.h"

#include <poll.h>

/* A thinned replay has a frame for each such part of the time so far. */
enum { REPLAY_PARTS = 20 };

struct printer {
    struct hc_outlook *outlook;
    struct hc_plain_frames frames;
    guint64 printed;
    guint64 next_ns;
    bool skips_the_past;
    bool has_waited; /* since the last frame, so this is no replay */
};

static void print_frame(struct hc_watch *watch, struct printer *printer)
{
    struct hc_outlook *outlook = printer->outlook;

    if (printer->printed == printer->frames.most)
        return;
    hc_watch_update_heat(watch);

    g_autoptr(GArray) ranking = hc_rank_functions(watch, outlook->order, outlook->filter->str);
    g_autoptr(GString) frame = hc_frame_draw(watch, ranking, outlook);
    printer->printed++;
    printer->frames.print(frame->str);
}

static void print_frame_if_due(struct hc_watch *watch, void *context)
{
    struct printer *printer = context;
    guint64 interval_ns = printer->frames.interval_ns;

    if (printer->skips_the_past || watch->time_ns < printer->next_ns)
        return;
    print_frame(watch, printer);

    guint64 intervals = watch->time_ns / interval_ns;
    guint64 gap =
        printer->frames.thins_replays && !printer->has_waited ? intervals / REPLAY_PARTS : 0;
    printer->next_ns = (intervals + MAX(gap, 1)) * interval_ns;
    printer->has_waited = false;
}

static bool follow(struct hc_watch *watch, struct printer *printer,
                   const struct hc_steering *steering, GError **error)
{
    while (printer->printed < printer->frames.most) {
        guint restarts = watch->restarts;
        enum hc_flow flow = hc_watch_read(watch, error);

        if (watch->restarts != restarts)
            printer->next_ns = printer->frames.interval_ns;
        if (flow == HC_FLOW_OVER)
            print_frame(watch, printer);
        if (flow == HC_FLOW_OVER || flow == HC_FLOW_FAILED)
            return flow == HC_FLOW_OVER;
        if (flow == HC_FLOW_MORE)
            continue;
        printer->skips_the_past = false;
        printer->has_waited = true;
        if (steering)
            steering->refresh(steering->context, watch);
        poll(&(struct pollfd){.fd = hc_tail_descriptor(watch->tail), .events = POLLIN}, 1,
             HC_WATCH_RETRY_MS);
    }
    return true;
}

bool hc_print_frames(struct hc_watch *watch, struct hc_outlook *outlook,
                     const struct hc_steering *steering, struct hc_plain_frames frames,
                     GError **error)
{
    struct printer printer = {outlook, frames, .next_ns = frames.interval_ns,
                              .skips_the_past = hc_tail_is_growing(watch->tail)};

    watch->after_flush = print_frame_if_due;
    watch->context = &printer;

    bool ok = follow(watch, &printer, steering, error);
    watch->after_flush = NULL;
    watch->context = NULL;
    return ok;
}
