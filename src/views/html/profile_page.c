/* profile_page.c - gathers the page's data; page/profile/data.js gives its shape. */
#include "views/html/profile_page.h"

#include "views/html/cells.h"
#include "views/html/events.h"
#include "views/html/heat_curves.h"
#include "views/html/html.h"
#include "views/html/unseen.h"
#include "views/shared/warnings.h"

#define PART(name) HC_PAGE_FILE("profile/" name)

HC_EMBED(hc_profile_page_body, PART("body.html"));
HC_EMBED(hc_profile_page_style, PART("profile.css"));
/* clang-format off */
HC_EMBED(hc_profile_page_script,
         PART("data.js") PART("unpack.js") PART("tree.js") PART("cells.js") PART("run.js")
         PART("sums.js") PART("calls.js") PART("found.js") PART("choices.js") PART("scene.js")
         PART("boxes.js") PART("flame_view.js") PART("table.js") PART("functions_view.js")
         PART("calls_view.js") PART("source_view.js") PART("plot.js") PART("activity.js")
         PART("heat.js") PART("lanes.js") PART("range.js") PART("controls.js") PART("main.js"));
/* clang-format on */

/* What all styles of stacks share. */
struct shared_data {
    const struct hc_profile_page *page;
    struct hc_axis axis;
    struct hc_function_list functions;
    struct hc_line_list *lines;
    bool *is_thread_shown;
};

struct style {
    json_t *json;
    struct hc_frames *frames;
    struct hc_cells cells;
    bool has_programs_at_roots;
};

static json_t *list_warnings(const struct hc_profile *profile, const struct hc_summary *summary)
{
    g_autoptr(GArray) warnings = hc_warnings_of(profile, summary);
    json_t *list = json_array();

    for (guint i = 0; i < warnings->len; i++)
        json_array_append_new(list,
                              hc_html_text(g_array_index(warnings, struct hc_warning, i).message));
    return list;
}

static void add_samples(struct shared_data *shared, struct style *style,
                        const struct hc_profile *profile)
{
    g_autofree guint *frames =
        hc_frames_add_samples(style->frames, profile, style->has_programs_at_roots);

    hc_cells_add(&style->cells, &shared->axis, &profile->sum, frames);
    for (guint i = 0; i < profile->sum.samples->len; i++)
        shared->is_thread_shown[hc_window_sample(&profile->sum, i)->thread->index] = true;
}

static void add_cpu_time(struct shared_data *shared, struct style *style,
                         const struct hc_profile *profile, double unseen, json_t *warnings)
{
    struct hc_spendings programs = hc_spendings_by_program(profile);

    style->has_programs_at_roots = programs.is_of_many;
    add_samples(shared, style, profile);
    json_object_set_new(style->json, "events",
                        hc_events_of(profile, &shared->axis, &shared->functions, warnings));
    json_object_set_new(style->json, "unseenBySlice",
                        hc_unseen_by_slice(shared->page->profile, &shared->axis, unseen));
    if (programs.is_of_many)
        json_object_set_new(style->json, "unseenByProgram",
                            hc_unseen_by_program(&programs, style->frames, unseen));
    hc_spendings_clear(&programs);
}

static bool narrow(const struct hc_profile_page *page, struct hc_profile *copy, struct hc_lens lens)
{
    if (page->narrow)
        return page->narrow(copy, lens, page->filters);
    hc_lens_apply(lens, copy);
    return true;
}

/* Wall time is the sum of the other two, so it adds only its notes. */
static void add_time(struct shared_data *shared, struct style *style, struct hc_lens lens)
{
    struct hc_profile copy = hc_profile_copy(shared->page->profile);

    if (narrow(shared->page, &copy, lens)) {
        struct hc_summary summary = hc_summary_of(&copy);
        json_t *warnings = list_warnings(&copy, &summary);

        json_object_set_new(json_object_get(style->json, "warnings"), hc_time_names[lens.time],
                            warnings);
        hc_function_list_update(&shared->functions, &copy);
        if (lens.time == HC_TIME_CPU)
            add_cpu_time(shared, style, &copy, summary.unseen_seconds, warnings);
        else if (lens.time == HC_TIME_WAIT)
            add_samples(shared, style, &copy);
    }
    hc_window_clear(&copy.sum);
}

static void add_style(struct shared_data *shared, json_t *styles, enum hc_stack_style stacks)
{
    const struct hc_profile_page *page = shared->page;
    struct style style = {
        .json = json_pack("{s{} s[] s[] s[]}", "warnings", "events", "unseenBySlice",
                          "unseenByProgram"),
        .frames = hc_frames_new(&shared->functions, shared->lines),
        .cells = hc_cells_new(page->profile->sum.period_ns),
    };

    for (enum hc_time time = 0; time < HC_TIMES; time++)
        if (time == HC_TIME_CPU || time == page->opening.time || page->profile->sum.waited_ns > 0)
            add_time(shared, &style, (struct hc_lens){stacks, true, time});
    hc_frames_put(style.frames, style.json);
    hc_cells_put(&style.cells, style.json);
    if (json_object_size(json_object_get(style.json, "warnings")) > 0)
        json_object_set(styles, hc_stack_style_names[stacks], style.json);
    json_decref(style.json);
    hc_frames_free(style.frames);
    hc_cells_clear(&style.cells);
}

static json_t *list_styles(struct shared_data *shared)
{
    const struct hc_profile_page *page = shared->page;
    json_t *styles = json_object();

    for (enum hc_stack_style stacks = 0; stacks < HC_STACK_STYLES; stacks++)
        if (stacks == page->opening.stacks || page->profile->catalog->has_scripts)
            add_style(shared, styles, stacks);
    return styles;
}

/* Those with a thread to show. */
static json_t *list_processes(const struct hc_catalog *catalog, const bool *is_thread_shown)
{
    g_autofree json_t **threads_of = g_new0(json_t *, catalog->processes->len);
    json_t *list = json_array();

    for (guint i = 0; i < catalog->threads->len; i++) {
        const struct hc_thread *thread = catalog->threads->pdata[i];
        json_t **threads = &threads_of[thread->process->index];

        if (!is_thread_shown[i])
            continue;
        *threads = *threads ?: json_array();
        json_array_append_new(*threads, json_pack("{sI sI so}", "index", (json_int_t)i, "tid",
                                                  (json_int_t)thread->tid, "name",
                                                  hc_html_text(thread->name)));
    }
    for (guint i = 0; i < catalog->processes->len; i++) {
        const struct hc_process *process = catalog->processes->pdata[i];

        if (threads_of[i])
            json_array_append_new(list, json_pack("{sI so so so}", "pid", (json_int_t)process->pid,
                                                  "program", hc_html_text(process->program),
                                                  "command", hc_html_text(process->command),
                                                  "threads", threads_of[i]));
    }
    return list;
}

static json_t *list_wait_kinds(void)
{
    json_t *list = json_array();

    for (int kind = 0; kind < HC_WAIT_KINDS; kind++)
        json_array_append_new(list, json_string(hc_wait_kind_words[kind]));
    return list;
}

void hc_profile_page_print(const struct hc_profile_page *page, FILE *stream)
{
    static const struct hc_html_page parts = {hc_profile_page_body, hc_profile_page_style,
                                              hc_profile_page_script};
    const struct hc_profile *profile = page->profile;
    g_autofree bool *is_thread_shown = g_new0(bool, profile->catalog->threads->len);
    struct shared_data shared = {page, hc_axis_of(profile, page->from_ns, page->to_ns),
                                 hc_function_list_new(), hc_line_list_new(page->sources),
                                 is_thread_shown};
    json_t *data =
        json_pack("{so sf ss ss so so}", "command", hc_html_text(profile->sum.command), "wall",
                  hc_seconds(profile->sum.wall_ns), "time", hc_time_names[page->opening.time],
                  "stacks", hc_stack_style_names[page->opening.stacks], "waitKinds",
                  list_wait_kinds(), "styles", list_styles(&shared));

    hc_function_list_update(&shared.functions, profile);
    json_object_set(data, "functions", shared.functions.all);
    json_object_set_new(data, "processes", list_processes(profile->catalog, is_thread_shown));
    json_object_set_new(data, "heat", hc_heat_curves_of(profile, &shared.axis, &shared.functions));
    hc_axis_put(&shared.axis, profile, data);
    hc_line_list_put(shared.lines, profile, data);
    hc_html_print(&parts, data, stream);
    json_decref(data);
    hc_axis_clear(&shared.axis);
    hc_function_list_clear(&shared.functions);
    hc_line_list_free(shared.lines);
}
