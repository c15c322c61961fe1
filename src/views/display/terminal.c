#include "views/display/terminal.h"

#include "views/display/text.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80 };

struct hc_terminal hc_terminal_of(FILE *stream)
{
    const char *no_colour = g_getenv("NO_COLOR");
    struct winsize size = {0};

    if (!isatty(fileno(stream)))
        return (struct hc_terminal){0};
    ioctl(fileno(stream), TIOCGWINSZ, &size);
    return (struct hc_terminal){
        .width = size.ws_col ? size.ws_col : USUAL_WIDTH,
        .colour = !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0,
    };
}

void hc_terminal_append(struct hc_terminal terminal, GString *out, enum hc_style style,
                        const char *text)
{
    static const int codes[] = {[HC_BOLD] = 1, [HC_FAINT] = 2, [HC_HOT] = 31, [HC_WARM] = 33};

    if (terminal.colour && style != HC_PLAIN && *text)
        g_string_append_printf(out, "\033[%dm%s\033[m", codes[style], text);
    else
        g_string_append(out, text);
}

static void append_wrapped(GString *out, const char *text, int indent, int width)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    int column = indent;

    for (char **next = words; *next; next++) {
        g_autofree char *word = hc_text_shorten(*next, width - indent);

        if (column > indent && column + 1 + hc_text_width(word) > width) {
            g_string_append_printf(out, "\n%*s", indent, "");
            column = indent;
        } else if (column > indent) {
            g_string_append_c(out, ' ');
            column++;
        }
        g_string_append(out, word);
        column += hc_text_width(word);
    }
}

void hc_terminal_append_paragraph(struct hc_terminal terminal, GString *out, enum hc_style style,
                                  const char *label, const char *bytes)
{
    g_autofree char *text = hc_text_harmless(bytes);

    hc_terminal_append(terminal, out, style, label);
    if (terminal.width > 0)
        append_wrapped(out, text, hc_text_width(label), terminal.width);
    else
        g_string_append(out, text);
    g_string_append_c(out, '\n');
}
