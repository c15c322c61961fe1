#include "library/messages.h"

#include "sampler/libc.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_LINE = 1024 };

/* A write to a closed pipe, or past the file size limit, raises a signal that would end the host.
 */
static void write_quietly(const char *line, size_t length)
{
    hc_signal_set raised = hc_signal_bit(SIGPIPE) | hc_signal_bit(SIGXFSZ);
    hc_signal_set mask = hc_change_mask(SIG_BLOCK, raised);

    if (syscall(SYS_write, STDERR_FILENO, line, length) < 0 && (errno == EPIPE || errno == EFBIG)) {
        raised = hc_signal_bit(errno == EPIPE ? SIGPIPE : SIGXFSZ);
        syscall(SYS_rt_sigtimedwait, &raised, NULL, &(struct timespec){0}, sizeof raised);
    }
    hc_change_mask(SIG_SETMASK, mask);
}

void hc_say(const char *format, ...)
{
    char line[LONGEST_LINE] = "hotcharge: ";
    char *text = line + strlen(line);
    int saved_errno = errno;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof line - (text - line) - 1, format, arguments);
    va_end(arguments);
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == '\x7f')
            *text = '?';
    *text++ = '\n';
    write_quietly(line, text - line);
    errno = saved_errno;
}
