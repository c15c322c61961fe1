/*
 * announce.c - a library that gets the triggers of a program that nobody rebuilt.
 *
 *     cc -shared -fPIC announce.c -lhotcharge -o announce.so
 *     LD_PRELOAD=./announce.so hotcharge run -- sqlite3 db < work.sql
 */
#include <hotcharge.h>

#include <stdio.h>
#include <unistd.h>

static enum hotcharge_verdict announce(const struct hotcharge_trigger *trigger, void *unused)
{
    char name[256];

    (void)unused;
    /* Not through stderr's FILE, which is the host's to lock and to close. */
    if (hotcharge_code_name(trigger->code, name, sizeof name) >= 0)
        dprintf(STDERR_FILENO, "hot: %s (share %.2f)\n", name, trigger->share);
    return HOTCHARGE_DONE;
}

/* The host never polls, and naming is not safe in a signal; so the callback needs a thread. */
__attribute__((constructor)) static void subscribe(void)
{
    hotcharge_on_trigger(announce, NULL, HOTCHARGE_ON_THREAD);
}
