#include "views/top/screen.h"

#include "views/top/canvas.h"

#include <curses.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

enum { ESCAPE_MS = 50, SGR_BOLD = 1, SGR_FAINT = 2, SGR_FIRST_COLOUR = 30, SGR_COLOURS = 8 };

static SCREEN *screen;
static FILE *keyboard;
static bool has_colour;

/* Made ready beforehand, because endwin() is not safe in a signal handler. */
static struct termios first_modes;
static char farewell[256];
static volatile sig_atomic_t is_open;

static void restore_and_die(int number)
{
    pid_t foreground = tcgetpgrp(STDOUT_FILENO);

    /* A job that has been suspended has already given the terminal back. */
    if (is_open && (foreground < 0 || foreground == getpgrp())) {
        tcsetattr(STDOUT_FILENO, TCSANOW, &first_modes);
        (void)!write(STDOUT_FILENO, farewell, strlen(farewell));
    }
    raise(number);
}

/* ncurses sees to suspending and resizing, and leaves alone the signals that have handlers. */
static void catch_fatal_signals(void)
{
    static const int harmless[] = {SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH};
    struct sigaction action = {.sa_handler = restore_and_die, .sa_flags = SA_RESETHAND};
    struct sigaction old;
    sigset_t fatal;

    sigfillset(&action.sa_mask);
    sigfillset(&fatal);
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
        sigdelset(&fatal, harmless[i]);
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&fatal, number) == 1 && sigaction(number, NULL, &old) == 0 &&
            old.sa_handler == SIG_DFL)
            sigaction(number, &action, NULL);
}

static void prepare_farewell(void)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    g_autoptr(GRegex) padding = g_regex_new("\\$<[^>]*>", G_REGEX_RAW, 0, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++) {
        const char *text = tigetstr(capabilities[i]);
        g_autofree char *bytes = g_regex_replace(padding, text ? text : "", -1, 0, "", 0, NULL);

        g_strlcat(farewell, bytes, sizeof farewell);
    }
}

static void start_colours(void)
{
    has_colour = hc_terminal_of(stdout).colour;
    if (!has_colour || start_color() == ERR || use_default_colors() == ERR)
        return;
    for (int colour = 1; colour < SGR_COLOURS; colour++)
        init_pair((short)colour, (short)colour, -1);
}

int hc_screen_open(void)
{
    const char *path = ttyname(STDOUT_FILENO);

    if (tcgetattr(STDOUT_FILENO, &first_modes) < 0)
        return -1;
    keyboard = fopen(tcgetpgrp(STDOUT_FILENO) < 0 && path ? path : "/dev/tty", "r");
    if (!keyboard)
        return -1;
    catch_fatal_signals();
    screen = newterm(NULL, stdout, keyboard);
    if (!screen || !tigetstr("cup")) {
        hc_screen_close();
        return -1;
    }
    prepare_farewell();
    is_open = true;
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_MS);
    curs_set(0);
    start_colours();
    return fileno(keyboard);
}

void hc_screen_close(void)
{
    if (screen)
        endwin();
    is_open = false;
    g_clear_pointer(&screen, delscreen);
    fclose(keyboard);
}

struct hc_terminal hc_screen_terminal(void)
{
    return (struct hc_terminal){.width = COLS, .colour = has_colour};
}

int hc_screen_height(void)
{
    return MAX(LINES - 1, 1);
}

int hc_screen_key(void)
{
    static const struct {
        wint_t code;
        int key;
    } keys[] = {
        {KEY_UP, HC_KEY_UP},           {KEY_DOWN, HC_KEY_DOWN}, {KEY_PPAGE, HC_KEY_PAGE_UP},
        {KEY_NPAGE, HC_KEY_PAGE_DOWN}, {KEY_HOME, HC_KEY_HOME}, {KEY_END, HC_KEY_END},
        {KEY_BACKSPACE, HC_KEY_ERASE}, {KEY_ENTER, '\n'},
    };
    wint_t code = 0;
    int kind = get_wch(&code);

    if (kind == ERR)
        return HC_KEY_NONE;
    if (kind == OK)
        return code == '\b' || code == '\177' ? HC_KEY_ERASE : (int)code;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i].code == code)
            return keys[i].key;
    return HC_KEY_RESIZE;
}

static attr_t attributes_of(long code)
{
    if (code >= SGR_FIRST_COLOUR)
        return COLOR_PAIR(code - SGR_FIRST_COLOUR);
    if (code == SGR_BOLD)
        return A_BOLD;
    return code == SGR_FAINT ? A_DIM : A_NORMAL;
}

/* The first `marked` columns are in reverse video. */
static void draw_line(int row, const char *text, int marked)
{
    attr_t style = A_NORMAL;
    int column = 0;

    move(row, 0);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        wchar_t character = (wchar_t)g_utf8_get_char(at);

        if (character == '\033') {
            style = attributes_of(strtol(at + strlen("\033["), NULL, 10));
            at = strchrnul(at, 'm');
            continue;
        }
        if (wcwidth(character) < 0) /* the locale has no such character */
            character = '?';
        attrset(column < marked ? A_REVERSE : style);
        column += wcwidth(character);
        if (column > COLS)
            return;
        addnwstr(&character, 1);
    }
    for (; column < MIN(marked, COLS); column++)
        addch(' ' | A_REVERSE);
}

void hc_screen_show(const char *text, const char *footer)
{
    g_auto(GStrv) rows = g_strsplit(text, "\n", -1);

    attrset(A_NORMAL);
    erase();
    for (int row = 0; rows[row] && row < hc_screen_height(); row++)
        draw_line(row, rows[row], rows[row][0] == HC_CURSOR_MARK ? HC_CURSOR_WIDTH : 0);
    if (LINES > 1)
        draw_line(LINES - 1, footer, COLS);
    refresh();
}

void hc_screen_distrust(void)
{
    clearok(curscr, TRUE);
}
