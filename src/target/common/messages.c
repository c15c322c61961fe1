#include "target/common/messages.h"

#include "target/base/libc.h"
#include "target/common/waiting.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_LINE = 1024 };

/* Guarded by the ledger lock. */
static struct logger {
    hotcharge_logger_fn function;
    void *argument;
} logger;
static _Atomic bool logger_was_set;

void hc_set_logger(hotcharge_logger_fn function, void *argument)
{
    hc_own_ledger_lock();
    logger = (struct logger){function, argument};
    logger_was_set = true;
    hc_own_ledger_unlock();
}

void hc_forget_logger(void)
{
    logger_was_set = false;
}

static struct logger current_logger(void)
{
    struct logger current = {0};

    /* Start-up speaks with the ledger locked, before any logger can have been set. */
    if (logger_was_set) {
        hc_own_ledger_lock();
        current = logger;
        hc_own_ledger_unlock();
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
