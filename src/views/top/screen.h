/* screen.h - the terminal, through ncurses. It is put back as it was, however the program ends. */
#pragma once

#include "views/display/terminal.h"

/* Keys that are no character. */
enum hc_key {
    HC_KEY_NONE = -1,
    HC_KEY_UP = 0x110000,
    HC_KEY_DOWN,
    HC_KEY_PAGE_UP,
    HC_KEY_PAGE_DOWN,
    HC_KEY_HOME,
    HC_KEY_END,
    HC_KEY_ERASE,
    HC_KEY_RESIZE, /* or any other that has no use but a redraw */
};

/*
 * Returns the descriptor that keys come from, which is not stdin, as the log may be; or -1 if
 * stdout is no terminal that can be drawn on.
 */
int hc_screen_open(void);
void hc_screen_close(void);

struct hc_terminal hc_screen_terminal(void);

/* Not counting the footer. */
int hc_screen_height(void);

/* Never waits. */
int hc_screen_key(void);

/* Takes harmless text, styled by hc_terminal_append(). What does not fit is cut off. */
void hc_screen_show(const char *text, const char *footer);

/* Makes the next showing wipe out what other programs have written. */
void hc_screen_distrust(void);
