#include "collector/sinks/exit_report.h"

#include "views/report/report.h"
#include "views/shared/warnings.h"

#include <fcntl.h>
#include <unistd.h>

/* Returns false if the output has failed. */
static bool print_report_to(struct hc_output *output, const struct hc_profile *profile)
{
    int fd = hc_output_descriptor(output);
    g_autofree char *text = NULL;
    size_t size = 0;

    /* The view must see a terminal to fit the text to it. */
    FILE *stream =
        isatty(fd) ? fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "w") : open_memstream(&text, &size);
    if (!stream)
        return false;
    hc_report_print(profile, (size_t)profile->sum.settings[HC_TOP], stream);
    fclose(stream);
    hc_output_write(output, text, size);
    return !hc_output_send(output, HC_READER_MS) || hc_output_descriptor(output) >= 0;
}

void hc_print_exit_report(const struct hc_profile *totals, struct hc_lens lens,
                          enum hc_survivors survivors, struct hc_output *report)
{
    if (totals->sum.settings[HC_TOP] == 0)
        return;

    struct hc_profile shown = hc_lens_copy(lens, totals);
    shown.sum.ended = true; /* what lives on has not been cut short */
    if (survivors != HC_NO_SURVIVORS)
        hc_notes_add(&shown.sum.notes, HC_KEY_STILL_RUNNING,
                     survivors == HC_SURVIVORS_LOGGED ? "the log goes on until they end" : NULL, 1);
    if (!report || !print_report_to(report, &shown))
        print_report_to(hc_output_stderr(), &shown);
    hc_window_clear(&shown.sum);
}
