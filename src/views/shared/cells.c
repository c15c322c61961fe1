#include "views/shared/cells.h"

#include "views/shared/modules.h"
#include "views/shared/summary.h"

static enum hc_style style_of_share(double fraction)
{
    if (fraction >= 0.2)
        return HC_HOT;
    return fraction >= 0.05 ? HC_WARM : HC_PLAIN;
}

void hc_cell_marked_share(struct hc_table *table, int column, double fraction)
{
    hc_table_set(table, column, style_of_share(fraction), "%5.1f%%", 100 * fraction);
}

void hc_cell_share(struct hc_table *table, int column, double fraction)
{
    hc_table_set(table, column, HC_PLAIN, "%5.1f%%", 100 * fraction);
}

void hc_cell_seconds(struct hc_table *table, int column, guint64 nanoseconds)
{
    hc_table_set(table, column, HC_PLAIN, "%.2f s", hc_seconds(nanoseconds));
}

void hc_cell_waits(struct hc_table *table, int column, const struct hc_tally *tally)
{
    enum hc_wait_kind kind = hc_waited_most(&tally->waited);
    if (kind == HC_WAIT_KINDS)
        return;

    double percent = 100 * (double)tally->waited.ns[kind] / (double)MAX(tally->total.cpu_ns, 1);
    if (percent >= 99)
        hc_table_set(table, column, HC_PLAIN, "%s", hc_wait_kind_words[kind]);
    else if (percent >= 1)
        hc_table_set(table, column, HC_PLAIN, "%.0f%% %s", percent, hc_wait_kind_words[kind]);
}

void hc_cell_function(struct hc_table *table, int column, const struct hc_object *object)
{
    hc_table_set(table, column, HC_PLAIN, "%s%s", object->name, hc_function_suffix(object));
}

void hc_cell_module(struct hc_table *table, int column, const struct hc_object *object)
{
    const char *file = object->is_script ? hc_script_file(object) : object->file;

    if (object->module)
        hc_table_set(table, column, HC_FAINT, "%s", object->module->name);
    else if (*object->file && object->line > 0)
        hc_table_set(table, column, HC_FAINT, "%s:%u", file, object->line);
    else if (*object->file)
        hc_table_set(table, column, HC_FAINT, "%s", file);
}
