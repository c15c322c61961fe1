/*
 * perf_script.c - the text that `perf script` prints: for each sample a line, and then its frames.
 *
 * The format has no specification and no quoting. What is written here suits the importers of
 * speedscope, the Firefox Profiler and Perfetto at once. Perfetto's takes no comment lines.
 */
#include "views/export/formats.h"

#include "model/profile/weighing.h"
#include "views/display/text.h"
#include "views/export/even_samples.h"

#include <inttypes.h>
#include <string.h>

/* Harmless text in which every kind of space is the plain one. */
static char *plain_text(const char *bytes)
{
    g_autofree char *harmless = hc_text_harmless(*bytes ? bytes : HC_NAME_MISSING);
    GString *text = g_string_new(NULL);

    for (const char *at = harmless; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);

        g_string_append_unichar(text, g_unichar_isspace(letter) ? ' ' : letter);
    }
    if (text->str[0] == ' ')
        text->str[0] = '_';
    return g_string_free(text, FALSE);
}

static char *thread_name(const struct hc_thread *thread)
{
    char *name = plain_text(*thread->name ? thread->name : thread->process->program);

    /* These would open a comment, or make the file look like JSON. */
    if (strchr("#{", name[0]))
        name[0] = '_';
    /* A number after a space would be read as the tid. */
    for (char *at = name; *at; at++)
        if (*at == ' ' && g_ascii_isdigit(at[1]))
            *at = '_';
    return name;
}

static char *function_name(const struct hc_object *object)
{
    char *name = plain_text(object->name);

    /* The Firefox Profiler would drop the frame, as of "(anonymous namespace)::parse". */
    if (name[0] == '(') {
        char *closing = strchr(name, ')');

        name[0] = '[';
        if (closing)
            *closing = ']';
    }
    return name;
}

/* Tools tell functions apart by name and module, so code that has no module gets the next best. */
static char *module_name(const struct hc_object *object)
{
    if (object->module)
        return g_strdelimit(plain_text(object->module->name), " ()", '_');
    if (object->kind == HC_OBJECT_INTERP && *object->file)
        return g_strdelimit(plain_text(object->file), " ()", '_');
    return g_strdup_printf("[%s]", hc_object_kind_names[object->kind]);
}

/* Tools cut an offset from the name; with none, Perfetto would cut at the + of "operator+". */
static char *frame_line(const struct hc_object *object)
{
    g_autofree char *function = function_name(object);
    g_autofree char *module = module_name(object);

    return g_strdup_printf("\t%" PRIx64 " %s+0x0 (%s)\n", object->start, function, module);
}

static GPtrArray *empty_texts(guint count)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_set_size(texts, (gint)count);
    return texts;
}

/* `lines` keeps each object's line, once it has been needed. */
static void print_frames(const struct hc_node *node, GPtrArray *lines, FILE *stream)
{
    for (; node; node = node->parent) {
        void **line = &lines->pdata[node->object->index];

        if (!*line)
            *line = frame_line(node->object);
        fputs(*line, stream);
    }
}

void hc_export_perf_script(const struct hc_profile *profile, FILE *stream)
{
    guint64 period_us = hc_even_period_us(&profile->sum);
    g_autoptr(GArray) samples = hc_even_samples_of(profile, period_us);
    g_autoptr(GPtrArray) names = empty_texts(profile->catalog->threads->len);
    g_autoptr(GPtrArray) lines = empty_texts(profile->catalog->objects->len);

    for (guint i = 0; i < samples->len && !ferror(stream); i++) {
        const struct hc_even_sample *sample = &g_array_index(samples, struct hc_even_sample, i);
        void **name = &names->pdata[sample->thread->index];

        if (!*name)
            *name = thread_name(sample->thread);
        /* speedscope needs two spaces after a name of one letter, and Perfetto six decimals. */
        fprintf(stream, "%s  %u/%u %" PRIu64 ".%06" PRIu64 ": %" PRIu64 " %s-clock:\n",
                (const char *)*name, sample->thread->process->pid, sample->tid,
                sample->time_us / G_USEC_PER_SEC, sample->time_us % G_USEC_PER_SEC,
                sample->node ? period_us * 1000 : 0, hc_time_names[profile->sum.time]);
        print_frames(sample->node, lines, stream);
        fputc('\n', stream);
    }
}
