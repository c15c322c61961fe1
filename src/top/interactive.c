#include "top/interactive.h"

#include "display/text.h"
#include "top/screen.h"

#include <math.h>
#include <poll.h>

enum {
    DRAW_US = 250000,
    MESSAGE_US = 4000000,
    REPORT_US = 1000000, /* within which a run that has ended prints its report over the screen */
    ESCAPE = '\033',
    CONTROL_L = '\f',
    CONTROL_U = '\025',
};

static const double WATERMARK_STEP = 0.01;
static const double SHORTEST_HALFLIFE = 0.01;
static const double LONGEST_HALFLIFE = 1000;

static const char KEYS[] =
    " q quit  ? help  s sort  / filter  c callers  - + watermark  [ ] half-life";

static const char HELP[] =
    "Keys\n"
    "  up down, k j    move; also page up, page down, home and end\n"
    "  s  S            sort by the next or previous of heat, self, total, fired, name\n"
    "  /               filter by function or module; escape clears it\n"
    "  c, enter        show or hide the callers of the function under the cursor\n"
    "  -  +  w         lower, raise or type the watermark\n"
    "  [  ]  h         halve, double or type the half-life\n"
    "  ctrl-l          repaint\n"
    "  q               quit; the process goes on\n\n"
    "Columns\n"
    "  heat            share of the decaying charge, not a CPU percentage\n"
    "  history         heat, a quarter of a second to a column\n"
    "  self, total     CPU time since the start: in it, and in all that it calls\n"
    "  fired           when its trigger last fired\n\n"
    "On a process, the watermark and half-life are its own. On a log, they change\n"
    "only this view.\n";

enum mode { BROWSING, HELPING, FILTERING, TYPING_VALUE };

struct session {
    struct hc_watch *watch;
    struct hc_outlook *outlook;
    const struct hc_steering *steering;
    enum mode mode;
    enum hc_setting_id typed_setting;
    GString *typed_value;
    GString *message;
    gint64 message_until_us;
    GArray *ranking;
    guint followed; /* 1 + the index of the object that the cursor stays on; 0 for the top row */
    bool quits;
};

static void say(struct session *session, const char *message)
{
    g_string_assign(session->message, message);
    session->message_until_us = g_get_monotonic_time() + MESSAGE_US;
}

static void put_cursor(struct session *session, gint64 place)
{
    const GArray *ranking = session->ranking;
    guint cursor = ranking->len ? CLAMP(place, 0, ranking->len - 1) : 0;
    bool follows = ranking->len > 0 && (cursor > 0 || session->outlook->shows_callers);

    session->outlook->cursor = cursor;
    session->followed =
        follows ? 1 + g_array_index(ranking, struct hc_ranked, cursor).object->index : 0;
}

static void rank(struct session *session)
{
    struct hc_outlook *outlook = session->outlook;

    g_clear_pointer(&session->ranking, g_array_unref);
    session->ranking = hc_rank_functions(session->watch, outlook->order, outlook->filter->str);
    outlook->cursor = 0;
    for (guint i = 0; i < session->ranking->len; i++)
        if (1 + g_array_index(session->ranking, struct hc_ranked, i).object->index ==
            session->followed)
            outlook->cursor = i;
}

static void change_process(struct session *session, enum hc_setting_id id, double value)
{
    g_autoptr(GError) error = NULL;
    double values[HC_NUMERIC_SETTINGS];

    if (!session->steering->set(session->steering->context, id, value, &error)) {
        say(session, error->message);
        return;
    }
    session->watch->overrides[id] = value;
    for (int other = 0; other < HC_NUMERIC_SETTINGS; other++)
        values[other] = hc_watch_setting(session->watch, other);

    const char *warning = hc_settings_warning(values);
    say(session, warning ? warning : "changed in the process");
}

static void change(struct session *session, enum hc_setting_id id, double value)
{
    struct hc_watch *watch = session->watch;

    if (session->steering && !watch->is_over) {
        change_process(session, id, value);
        return;
    }
    if (id == HC_HALFLIFE && !hc_watch_restart(watch) && watch->is_over) {
        say(session, "the stream has ended, and cannot be read again with another half-life");
        return;
    }
    watch->overrides[id] = value;
    say(session, "changed in this view only");
}

static void step_watermark(struct session *session, int steps)
{
    double old = hc_watch_setting(session->watch, HC_WATERMARK);
    double value = (round(old / WATERMARK_STEP) + steps) / (1 / WATERMARK_STEP);

    if (hc_setting_accepts(HC_WATERMARK, value))
        change(session, HC_WATERMARK, value);
}

/* No decay, which is 0, comes after the longest. */
static void scale_halflife(struct session *session, double factor)
{
    double old = hc_watch_setting(session->watch, HC_HALFLIFE);
    double value = old > 0 ? old * factor : LONGEST_HALFLIFE * factor;

    if (factor > 1 || value >= SHORTEST_HALFLIFE)
        change(session, HC_HALFLIFE, value > LONGEST_HALFLIFE && factor > 1 ? 0 : value);
}

static void ask_for(struct session *session, enum hc_setting_id id)
{
    session->mode = TYPING_VALUE;
    session->typed_setting = id;
    g_string_truncate(session->typed_value, 0);
}

static void take_typed_value(struct session *session)
{
    enum hc_setting_id id = session->typed_setting;
    g_autofree char *text = g_strstrip(g_strdup(session->typed_value->str));
    double value = 0;
    char message[200];

    if (hc_setting_parse(id, text, &value, message, sizeof message))
        change(session, id, value);
    else if (*text)
        say(session, message);
}

static void edit(struct session *session, GString *text, int key)
{
    if (key == '\n' && session->mode == TYPING_VALUE)
        take_typed_value(session);
    if (key == '\n' || key == ESCAPE)
        session->mode = BROWSING;
    if (key == ESCAPE || key == CONTROL_U)
        g_string_truncate(text, 0);
    else if (key == HC_KEY_ERASE && text->len > 0)
        g_string_truncate(text, g_utf8_strlen(text->str, -1) > 1
                                    ? g_utf8_prev_char(text->str + text->len) - text->str
                                    : 0);
    else if (key < HC_KEY_UP && g_unichar_isprint(key))
        g_string_append_unichar(text, key);
}

static gint64 rows_moved_by(int key)
{
    switch (key) {
    case HC_KEY_UP:
    case 'k':
        return -1;
    case HC_KEY_DOWN:
    case 'j':
        return 1;
    case HC_KEY_PAGE_UP:
        return -hc_screen_height() / 2;
    case HC_KEY_PAGE_DOWN:
        return hc_screen_height() / 2;
    case HC_KEY_HOME:
        return G_MININT;
    case HC_KEY_END:
        return G_MAXINT;
    default:
        return 0;
    }
}

static void browse(struct session *session, int key)
{
    struct hc_outlook *outlook = session->outlook;

    switch (key) {
    case 'q':
    case 'Q':
        session->quits = true;
        break;
    case '?':
        session->mode = HELPING;
        break;
    case 's':
    case 'S':
        outlook->order = (outlook->order + (key == 's' ? 1 : HC_ORDERS - 1)) % HC_ORDERS;
        session->followed = 0;
        break;
    case '/':
        session->mode = FILTERING;
        /* fall through */
    case ESCAPE:
        g_string_truncate(outlook->filter, 0);
        break;
    case 'c':
    case '\n':
        outlook->shows_callers = !outlook->shows_callers;
        put_cursor(session, outlook->cursor);
        break;
    case '-':
    case '+':
    case '=':
        step_watermark(session, key == '-' ? -1 : 1);
        break;
    case '[':
    case ']':
        scale_halflife(session, key == '[' ? 0.5 : 2);
        break;
    case 'w':
    case 'h':
        ask_for(session, key == 'w' ? HC_WATERMARK : HC_HALFLIFE);
        break;
    default:
        if (rows_moved_by(key) != 0)
            put_cursor(session, outlook->cursor + rows_moved_by(key));
    }
}

static void take_key(struct session *session, int key)
{
    session->message_until_us = 0;
    if (key == CONTROL_L || key == HC_KEY_RESIZE)
        hc_screen_distrust();
    else if (session->mode == HELPING)
        session->mode = BROWSING;
    else if (session->mode == BROWSING)
        browse(session, key);
    else
        edit(session, session->mode == FILTERING ? session->outlook->filter : session->typed_value,
             key);
}

static char *footer_of(const struct session *session)
{
    switch (session->mode) {
    case HELPING:
        return g_strdup(" any key to go back");
    case FILTERING:
        return g_strdup_printf(" filter: %s_", session->outlook->filter->str);
    case TYPING_VALUE:
        return g_strdup_printf(" %s: %s_",
                               session->typed_setting == HC_WATERMARK
                                   ? "watermark, such as 0.05 or 5%"
                                   : "half-life in CPU seconds, or 0 for no decay",
                               session->typed_value->str);
    default:
        return g_get_monotonic_time() < session->message_until_us
                   ? g_strconcat(" ", session->message->str, NULL)
                   : g_strdup(KEYS);
    }
}

static void draw(struct session *session)
{
    session->outlook->terminal = hc_screen_terminal();
    session->outlook->height = hc_screen_height();
    rank(session);

    g_autoptr(GString) frame = hc_frame_draw(session->watch, session->ranking, session->outlook);
    g_autofree char *footer = footer_of(session);
    g_autofree char *harmless = hc_text_harmless(footer);
    hc_screen_show(session->mode == HELPING ? HELP : frame->str, harmless);
}

/* Returns whether there were any. */
static bool take_keys(struct session *session)
{
    bool any = false;

    for (int key; !session->quits && (key = hc_screen_key()) != HC_KEY_NONE; any = true) {
        take_key(session, key);
        rank(session);
    }
    return any;
}

static void wait_for_news(struct session *session, int keyboard, enum hc_flow flow)
{
    struct pollfd sources[] = {
        {.fd = keyboard, .events = POLLIN},
        {.fd = flow == HC_FLOW_DRY ? hc_source_descriptor(session->watch->source) : -1,
         .events = POLLIN},
    };

    poll(sources, G_N_ELEMENTS(sources), flow == HC_FLOW_MORE ? 0 : HC_WATCH_RETRY_MS);
    if (sources[0].revents & (POLLHUP | POLLERR))
        session->quits = true;
}

static bool run(struct session *session, int keyboard, GError **error)
{
    struct hc_watch *watch = session->watch;
    gint64 next_draw_us = 0;
    gint64 repaint_us = G_MAXINT64;
    enum hc_flow flow = HC_FLOW_MORE;

    for (; !session->quits; wait_for_news(session, keyboard, flow)) {
        enum hc_flow earlier = flow;
        guint restarts = watch->restarts;
        gint64 now_us = g_get_monotonic_time();

        flow = hc_watch_read(watch, error);
        if (flow == HC_FLOW_FAILED)
            return false;
        if (!session->ranking || watch->restarts != restarts)
            rank(session);
        if (flow == HC_FLOW_DRY)
            repaint_us = now_us + REPORT_US;

        bool repaints = flow == HC_FLOW_OVER && now_us >= repaint_us;
        bool caught_up = earlier == HC_FLOW_MORE && flow != HC_FLOW_MORE;
        bool is_due = now_us >= next_draw_us;
        if (repaints) {
            hc_screen_distrust();
            repaint_us = G_MAXINT64;
        }
        if (is_due && session->steering && !watch->is_over)
            session->steering->refresh(session->steering->context, watch);
        if (take_keys(session) || repaints || is_due || (caught_up && flow == HC_FLOW_OVER)) {
            draw(session);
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
    struct session session = {watch, outlook, steering, .typed_value = typed_value,
                              .message = message};
    bool ok = run(&session, keyboard, error);

    g_clear_pointer(&session.ranking, g_array_unref);
    return ok;
}
