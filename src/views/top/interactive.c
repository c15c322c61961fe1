#include "views/top/interactive.h"

#include "views/display/text.h"
#include "views/top/browser.h"
#include "views/top/frame.h"
#include "views/top/screen.h"

#include <poll.h>

enum {
    DRAW_US = 250000,
    REPORT_US = 1000000, /* within which a run that has ended prints its report over the screen */
};

static void draw(struct hc_browser *browser)
{
    browser->outlook->terminal = hc_screen_terminal();
    browser->outlook->height = hc_screen_height();
    hc_browser_rank(browser);

    g_autoptr(GString) frame = hc_frame_draw(browser->watch, browser->ranking, browser->outlook);
    g_autofree char *footer = hc_browser_footer(browser);
    g_autofree char *harmless = hc_text_harmless(footer);
    hc_screen_show(browser->mode == HC_HELPING ? hc_browser_help : frame->str, harmless);
}

/* Returns whether there were any. */
static bool take_keys(struct hc_browser *browser)
{
    bool any = false;

    for (int key; !browser->quits && (key = hc_screen_key()) != HC_KEY_NONE; any = true) {
        hc_browser_rank(browser);
        hc_browser_take_key(browser, key);
    }
    return any;
}

static void wait_for_news(struct hc_browser *browser, int keyboard, enum hc_flow flow)
{
    struct pollfd sources[] = {
        {.fd = keyboard, .events = POLLIN},
        {.fd = flow == HC_FLOW_DRY ? hc_tail_descriptor(browser->watch->tail) : -1,
         .events = POLLIN},
    };

    poll(sources, G_N_ELEMENTS(sources), flow == HC_FLOW_MORE ? 0 : HC_WATCH_RETRY_MS);
    if (sources[0].revents & (POLLHUP | POLLERR))
        browser->quits = true;
}

static bool run(struct hc_browser *browser, int keyboard, GError **error)
{
    struct hc_watch *watch = browser->watch;
    gint64 next_draw_us = 0;
    gint64 repaint_us = G_MAXINT64;
    enum hc_flow flow = HC_FLOW_MORE;

    for (; !browser->quits; wait_for_news(browser, keyboard, flow)) {
        enum hc_flow earlier = flow;
        gint64 now_us = g_get_monotonic_time();

        flow = hc_watch_read(watch, error);
        if (flow == HC_FLOW_FAILED)
            return false;
        if (flow == HC_FLOW_DRY)
            repaint_us = now_us + REPORT_US;

        bool repaints = flow == HC_FLOW_OVER && now_us >= repaint_us;
        bool caught_up = earlier == HC_FLOW_MORE && flow != HC_FLOW_MORE;
        bool is_due = now_us >= next_draw_us;
        if (repaints) {
            hc_screen_distrust();
            repaint_us = G_MAXINT64;
        }
        if (is_due && browser->steering && !watch->is_over)
            browser->steering->refresh(browser->steering->context, watch);
        if (take_keys(browser) || repaints || is_due || (caught_up && flow == HC_FLOW_OVER)) {
            draw(browser);
            /* A huge profile is drawn less often, so that drawing stays a small part of a core. */
            next_draw_us = now_us + MAX(DRAW_US, 10 * (g_get_monotonic_time() - now_us));
        }
    }
    return true;
}

bool hc_interact(struct hc_watch *watch, struct hc_outlook *outlook,
                 const struct hc_steering *steering, int keyboard, GError **error)
{
    g_autoptr(GString) typed_value = g_string_new(NULL);
    g_autoptr(GString) message = g_string_new(NULL);
    struct hc_browser browser = {watch, outlook, steering, .typed_value = typed_value,
                                 .message = message};
    bool ok = run(&browser, keyboard, error);

    g_clear_pointer(&browser.ranking, g_array_unref);
    g_free(browser.followed_name);
    return ok;
}
