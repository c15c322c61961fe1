#include "views/top/browser.h"

#include "common/setting_text.h"
#include "views/top/screen.h"

#include <math.h>

enum { MESSAGE_US = 4000000, ESCAPE = '\033', CONTROL_L = '\f', CONTROL_U = '\025' };

static const double WATERMARK_STEP = 0.01;
static const double SHORTEST_HALFLIFE = 0.01;
static const double LONGEST_HALFLIFE = 1000;

static const char KEYS[] =
    " q quit  ? help  s sort  / filter  c callers  - + watermark  [ ] half-life";

const char hc_browser_help[] =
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
    "  heat            its share of all charges, not a CPU percentage\n"
    "  history         heat, a quarter of a second to a column\n"
    "  self, total     time since the start: in it, and in all that it calls\n"
    "  fired           when it last fired\n\n"
    "On a process, the watermark and half-life are its own. On a log, they change\n"
    "only this view.\n";

static void say(struct hc_browser *browser, const char *message)
{
    g_string_assign(browser->message, message);
    browser->message_until_us = g_get_monotonic_time() + MESSAGE_US;
}

static void put_cursor(struct hc_browser *browser, gint64 place)
{
    const GArray *ranking = browser->ranking;
    guint cursor = ranking->len ? CLAMP(place, 0, ranking->len - 1) : 0;
    bool follows = ranking->len > 0 && (cursor > 0 || browser->outlook->shows_callers);

    browser->outlook->cursor = cursor;
    g_clear_pointer(&browser->followed_name, g_free);
    if (!follows)
        return;

    const struct hc_object *object = g_array_index(ranking, struct hc_ranked, cursor).object;
    browser->followed_name = g_strdup(object->name);
    browser->followed_kind = object->kind;
    browser->followed_start = object->start;
    browser->followed_line = object->line;
}

static bool is_followed(const struct hc_browser *browser, const struct hc_object *object)
{
    return g_strcmp0(object->name, browser->followed_name) == 0 &&
           object->kind == browser->followed_kind && object->start == browser->followed_start &&
           object->line == browser->followed_line;
}

void hc_browser_rank(struct hc_browser *browser)
{
    struct hc_outlook *outlook = browser->outlook;

    g_clear_pointer(&browser->ranking, g_array_unref);
    hc_watch_update_heat(browser->watch);
    browser->ranking = hc_rank_functions(browser->watch, outlook->order, outlook->filter->str);
    outlook->cursor = 0;
    for (guint i = 0; i < browser->ranking->len; i++)
        if (is_followed(browser, g_array_index(browser->ranking, struct hc_ranked, i).object))
            outlook->cursor = i;
}

static void change_process(struct hc_browser *browser, enum hc_setting_id id, double value)
{
    g_autoptr(GError) error = NULL;
    double values[HC_NUMERIC_SETTINGS];

    if (!browser->steering->set(browser->steering->context, id, value, &error)) {
        say(browser, error->message);
        return;
    }
    browser->watch->overrides[id] = value;
    for (int other = 0; other < HC_NUMERIC_SETTINGS; other++)
        values[other] = hc_watch_setting(browser->watch, other);

    const char *warning = hc_settings_warning(values);
    say(browser, warning ? warning : "changed in the process");
}

static void change(struct hc_browser *browser, enum hc_setting_id id, double value)
{
    struct hc_watch *watch = browser->watch;

    if (browser->steering && !watch->is_over) {
        change_process(browser, id, value);
        return;
    }
    if (id == HC_HALFLIFE && !hc_watch_restart(watch) && watch->is_over) {
        say(browser, "the stream has ended, and cannot be read again with another half-life");
        return;
    }
    watch->overrides[id] = value;
    say(browser, "changed in this view only");
}

static void step_watermark(struct hc_browser *browser, int steps)
{
    double old = hc_watch_setting(browser->watch, HC_WATERMARK);
    double value = (round(old / WATERMARK_STEP) + steps) / (1 / WATERMARK_STEP);

    if (hc_setting_accepts(HC_WATERMARK, value))
        change(browser, HC_WATERMARK, value);
}

/* No decay, which is 0, comes after the longest. */
static void scale_halflife(struct hc_browser *browser, double factor)
{
    double old = hc_watch_setting(browser->watch, HC_HALFLIFE);
    double value = old > 0 ? old * factor : LONGEST_HALFLIFE * factor;

    if (factor > 1 || value >= SHORTEST_HALFLIFE)
        change(browser, HC_HALFLIFE, value > LONGEST_HALFLIFE && factor > 1 ? 0 : value);
}

static void ask_for(struct hc_browser *browser, enum hc_setting_id id)
{
    browser->mode = HC_TYPING_VALUE;
    browser->typed_setting = id;
    g_string_truncate(browser->typed_value, 0);
}

static void take_typed_value(struct hc_browser *browser)
{
    enum hc_setting_id id = browser->typed_setting;
    g_autofree char *text = g_strstrip(g_strdup(browser->typed_value->str));
    double value = 0;
    char message[200];

    if (hc_setting_parse(id, text, &value, message, sizeof message))
        change(browser, id, value);
    else if (*text)
        say(browser, message);
}

static void edit(struct hc_browser *browser, GString *text, int key)
{
    if (key == '\n' && browser->mode == HC_TYPING_VALUE)
        take_typed_value(browser);
    if (key == '\n' || key == ESCAPE)
        browser->mode = HC_BROWSING;
    if (key == ESCAPE || key == CONTROL_U)
        g_string_truncate(text, 0);
    else if (key == HC_KEY_ERASE && text->len > 0)
        g_string_truncate(text,
                          (g_utf8_find_prev_char(text->str, text->str + text->len) ?: text->str) -
                              text->str);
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

static void browse(struct hc_browser *browser, int key)
{
    struct hc_outlook *outlook = browser->outlook;

    switch (key) {
    case 'q':
    case 'Q':
        browser->quits = true;
        break;
    case '?':
        browser->mode = HC_HELPING;
        break;
    case 's':
    case 'S':
        outlook->order = (outlook->order + (key == 's' ? 1 : HC_ORDERS - 1)) % HC_ORDERS;
        g_clear_pointer(&browser->followed_name, g_free);
        break;
    case '/':
        browser->mode = HC_FILTERING;
        /* fall through */
    case ESCAPE:
        g_string_truncate(outlook->filter, 0);
        break;
    case 'c':
    case '\n':
        outlook->shows_callers = !outlook->shows_callers;
        put_cursor(browser, outlook->cursor);
        break;
    case '-':
    case '+':
    case '=':
        step_watermark(browser, key == '-' ? -1 : 1);
        break;
    case '[':
    case ']':
        scale_halflife(browser, key == '[' ? 0.5 : 2);
        break;
    case 'w':
    case 'h':
        ask_for(browser, key == 'w' ? HC_WATERMARK : HC_HALFLIFE);
        break;
    default:
        if (rows_moved_by(key) != 0)
            put_cursor(browser, outlook->cursor + rows_moved_by(key));
    }
}

void hc_browser_take_key(struct hc_browser *browser, int key)
{
    browser->message_until_us = 0;
    if (key == CONTROL_L || key == HC_KEY_RESIZE)
        hc_screen_distrust();
    else if (browser->mode == HC_HELPING)
        browser->mode = HC_BROWSING;
    else if (browser->mode == HC_BROWSING)
        browse(browser, key);
    else
        edit(browser,
             browser->mode == HC_FILTERING ? browser->outlook->filter : browser->typed_value, key);
}

char *hc_browser_footer(const struct hc_browser *browser)
{
    switch (browser->mode) {
    case HC_HELPING:
        return g_strdup(" any key to go back");
    case HC_FILTERING:
        return g_strdup_printf(" filter: %s_", browser->outlook->filter->str);
    case HC_TYPING_VALUE:
        return g_strdup_printf(" %s: %s_",
                               browser->typed_setting == HC_WATERMARK
                                   ? "watermark, such as 0.05 or 5%"
                                   : "half-life in CPU seconds, or 0 for no decay",
                               browser->typed_value->str);
    default:
        return g_get_monotonic_time() < browser->message_until_us
                   ? g_strconcat(" ", browser->message->str, NULL)
                   : g_strdup(KEYS);
    }
}
