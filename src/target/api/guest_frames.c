/* guest_frames.c - how a VM says what it is running. */
#include "hotcharge.h"

#include "target/sampler/guest.h"
#include "target/session/delivery.h"
#include "target/session/mistakes.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

enum { FRAMES_ON_STACK = 64 };

int hotcharge_stack_use(struct hotcharge_stack *stack)
{
    if (stack)
        hc_note_host_step(HC_OFFERED_FRAMES);
    hc_guest_use_stack(stack);
    return 0;
}

int hotcharge_safepoint_use(hotcharge_safepoint_fn request, void *arg)
{
    int result = request ? hotcharge_thread_attach() : 0;

    if (result == 0)
        hc_guest_use_safepoints(request, arg);
    if (request)
        hc_note_host_step(HC_OFFERED_FRAMES);
    else
        hc_guest_log_unpaid();
    return result;
}

int hotcharge_safepoint_pay(const struct hotcharge_frame *innermost_first, int depth)
{
    if (depth < 0 || (depth > 0 && !innermost_first))
        return -EINVAL;

    struct hc_frame few_frames[FRAMES_ON_STACK];
    size_t room = MIN(depth, HC_MOST_FRAMES) + 1;
    struct hc_frame *scratch =
        room <= FRAMES_ON_STACK ? few_frames : malloc(room * sizeof *scratch);
    int result = scratch ? hc_guest_pay(innermost_first, depth, scratch) : -ENOMEM;

    if (scratch != few_frames)
        free(scratch);
    /* The signal charged nothing, so what has fired would otherwise wait for the next one. */
    if (result > 0)
        hc_deliver_pending(HOTCHARGE_IN_SIGNAL);
    return result;
}
