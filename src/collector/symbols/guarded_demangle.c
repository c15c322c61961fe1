#include "collector/symbols/guarded_demangle.h"

#include "common/demangle.h"
#include "common/libiberty.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_CPU_US = 100000, MOST_FAILURES = 16 };

/* In memory that the child shares. */
struct answer {
    bool is_finished;
    bool is_demangled;
    char name[HC_LONGEST_NAME + 1];
};

/* So that a binary full of hostile symbols costs no more than a few. */
static atomic_int failures;

/* A thunk, as _DTi16_D4core..., is named for the method that it leads to. */
static const char *without_d_thunk(const char *symbol)
{
    if (!g_str_has_prefix(symbol, "_DTi"))
        return symbol;

    const char *offset = symbol + strlen("_DTi");
    return offset + strspn(offset, "0123456789");
}

static bool is_d(const char *symbol)
{
    symbol = without_d_thunk(symbol);
    return g_str_has_prefix(symbol, "_D") &&
           (g_ascii_isdigit(symbol[2]) || g_str_equal(symbol, "_Dmain"));
}

/* Only for the child, which frees nothing. */
static bool demangle_d(const char *symbol, char name[static HC_LONGEST_NAME + 1])
{
    GString *mangled = g_string_new(without_d_thunk(symbol));
    const char *whole = dlang_demangle(mangled->str, DMGL_NO_OPTS);

    /* libiberty knows a parameter's `scope return`, but not `return scope`. */
    if (!whole && g_string_replace(mangled, "NkM", "MNk", 0) > 0)
        whole = dlang_demangle(mangled->str, DMGL_NO_OPTS);
    if (!whole)
        return false;

    /* Brackets after a "!" hold a template's arguments, which stay. The others hold parameters. */
    GString *kept = g_string_new(NULL);
    bool are_parameters = false;
    size_t depth = 0;
    for (const char *at = whole; *at; at++) {
        if (*at == '(' && depth++ == 0)
            are_parameters = at > whole && at[-1] != '!';
        if (!are_parameters)
            g_string_append_c(kept, *at);
        if (*at == ')' && depth > 0 && --depth == 0)
            are_parameters = false;
    }
    if (g_strlcpy(name, kept->str, HC_LONGEST_NAME + 1) > HC_LONGEST_NAME)
        g_strlcpy(name + HC_LONGEST_NAME - strlen("..."), "...", sizeof "...");
    return true;
}

G_GNUC_NORETURN static void run_child(const char *symbol, struct answer *answer)
{
    sigset_t all_but_timer;

    /* A fault kills even while its signal is blocked, and no handler of the parent's runs. */
    sigfillset(&all_but_timer);
    sigdelset(&all_but_timer, SIGPROF);
    signal(SIGPROF, SIG_DFL);
    sigprocmask(SIG_SETMASK, &all_but_timer, NULL);
    prctl(PR_SET_DUMPABLE, 0);
    if (setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = MOST_CPU_US}, NULL) == 0) {
        answer->is_demangled = is_d(symbol) ? demangle_d(symbol, answer->name)
                                            : hc_demangle_cxx_or_rust(symbol, answer->name);
        answer->is_finished = true;
    }
    _exit(0);
}

char *hc_guarded_demangle(const char *symbol)
{
    if ((!is_d(symbol) && !hc_demangle_is_risky(symbol)) || failures >= MOST_FAILURES)
        return NULL;

    struct answer *answer =
        mmap(NULL, sizeof *answer, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (answer == MAP_FAILED)
        return NULL;

    pid_t child = fork();
    if (child == 0)
        run_child(symbol, answer);
    /* If another thread reaps it first, it has ended all the same. */
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    failures += !answer->is_finished;

    char *name = answer->is_demangled ? g_strndup(answer->name, HC_LONGEST_NAME) : NULL;
    munmap(answer, sizeof *answer);
    return name;
}
