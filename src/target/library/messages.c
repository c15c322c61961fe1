#include "target/library/messages.h"

#include "hotcharge.h"
#include "target/library/startup.h"
#include "target/library/waiting.h"
#include "target/sampler/libc.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_LINE = 1024 };

/* Guarded by the books. */
static struct logger {
    hotcharge_logger_fn function;
    void *argument;
} logger;
static _Atomic bool logger_was_set;

int hotcharge_set_logger(hotcharge_logger_fn fn, void *arg)
{
    hc_startup();
    hc_books_open();
    logger = (struct logger){fn, arg};
    logger_was_set = true;
    hc_books_close();
    return 0;
}

void hc_forget_logger(void)
{
    logger_was_set = false;
}

static struct logger current_logger(void)
{
    struct logger current = {0};

    /* Start-up speaks with the books open, before any logger can have been set. */
    if (logger_was_set) {
        hc_books_open();
        current = logger;
        hc_books_close();
    }
    return current;
}

/* A write to a closed pipe, or past the file size limit, raises a fatal signal. */
static void write_quietly(const char *line, size_t length)
{
    hc_signal_set raised = hc_signal_bit(SIGPIPE) | hc_signal_bit(SIGXFSZ);
    hc_signal_set mask = hc_change_mask(SIG_BLOCK, raised);

    if (syscall(SYS_write, STDERR_FILENO, line, length) < 0 && (errno == EPIPE || errno == EFBIG))
        hc_discard_signal(hc_signal_bit(errno == EPIPE ? SIGPIPE : SIGXFSZ));
    hc_change_mask(SIG_SETMASK, mask);
}

void hc_say(const char *format, ...)
{
    char line[LONGEST_LINE] = "hotcharge: ";
    char *message = line + strlen(line);
    char *text = message;
    int saved_errno = errno;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof line - (text - line) - 1, format, arguments);
    va_end(arguments);
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == '\x7f')
            *text = '?';

    struct logger host = current_logger();
    if (host.function) {
        host.function(message, host.argument);
    } else {
        *text++ = '\n';
        write_quietly(line, text - line);
    }
    errno = saved_errno;
}
