#include "collector/exit_report.h"

#include "report/report.h"
#include "views/warnings.h"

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
    hc_report_print(profile, (size_t)profile->settings[HC_TOP], stream);
    fclose(stream);
    hc_output_write(output, text, size);
    return !hc_output_send(output, HC_READER_MS) || hc_output_descriptor(output) >= 0;
}

void hc_print_exit_report(struct hc_profile *profile, enum hc_survivors survivors,
                          struct hc_output *report)
{
    const char *detail = survivors == HC_SURVIVORS_LOGGED ? "the log goes on until they end" : "";
    struct hc_run_note note = {HC_KEY_STILL_RUNNING, detail, 1};
    bool ended = profile->run.ended;

    if (profile->settings[HC_TOP] == 0)
        return;
    if (survivors != HC_NO_SURVIVORS) /* only for now: the log will have all of their time */
        g_ptr_array_add(profile->notes, &note);
    profile->run.ended = true; /* what lives on has not been cut short */
    if (!report || !print_report_to(report, profile))
        print_report_to(hc_output_stderr(), profile);
    profile->run.ended = ended;
    if (survivors != HC_NO_SURVIVORS)
        g_ptr_array_steal_index(profile->notes, profile->notes->len - 1);
}
