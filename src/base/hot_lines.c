#include "base/hot_lines.h"

#include "base/prefetch.h"

#include <sys/param.h>

/* No line gets further ahead than this, so a loop that has ended is soon overtaken. */
static const float LONGEST_LEAD_MS = 1000;

static struct hc_hot_line *place_for(struct hc_hot_lines *lines, uint32_t line)
{
    struct hc_hot_line *weakest = lines->kept;

    for (struct hc_hot_line *kept = lines->kept; kept < lines->kept + HC_LINES_KEPT; kept++) {
        if (kept->line == line)
            return kept;
        if (kept->lead_ms < weakest->lead_ms)
            weakest = kept;
    }
    return weakest;
}

HC_HOT void hc_hot_lines_add(struct hc_hot_lines *lines, uint32_t line, double ms)
{
    if (line == 0)
        return;

    struct hc_hot_line *place = place_for(lines, line);
    float added = (float)MIN(ms, LONGEST_LEAD_MS);
    if (place->line != line) {
        float cancelled = MIN(added, place->lead_ms);

        for (int i = 0; i < HC_LINES_KEPT; i++)
            lines->kept[i].lead_ms -= cancelled;
        added -= cancelled;
        if (added == 0)
            return;
        place->line = line;
    }
    place->lead_ms += added;
    if (place->lead_ms > LONGEST_LEAD_MS)
        for (int i = 0; i < HC_LINES_KEPT; i++)
            lines->kept[i].lead_ms /= 2;
}

uint32_t hc_hottest_line(const struct hc_hot_lines *lines)
{
    const struct hc_hot_line *hottest = lines->kept;

    for (int i = 1; i < HC_LINES_KEPT; i++)
        if (lines->kept[i].lead_ms > hottest->lead_ms)
            hottest = &lines->kept[i];
    return hottest->line;
}
