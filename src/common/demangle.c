/* demangle.c - from an ELF symbol to the name that people know. */
#include "common/demangle.h"

#include "common/libiberty.h"

#include <elf.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The C++ demangler takes 72 bytes of stack for each byte of a symbol, and then recurses. */
enum { LONGEST_SAFE_SYMBOL = 1024, MOST_SAFE_REFERENCES = 24 };

enum { LONGEST_USUAL_NAME = 1000 };

/* Each is followed by a number, as in f.part.0. */
static const char *const copy_suffixes[] = {
    ".part", ".isra", ".constprop", ".lto_priv", ".llvm", ".__uniq", ".specialized",
};

/* These three take the first `length` bytes of a symbol and return how many are left. */

static size_t without_word(const char *symbol, size_t length, const char *word)
{
    size_t size = strlen(word);
    return length > size && memcmp(symbol + length - size, word, size) == 0 ? length - size
                                                                            : length;
}

static size_t without_number(const char *symbol, size_t length)
{
    size_t end = length;
    while (end > 0 && symbol[end - 1] >= '0' && symbol[end - 1] <= '9')
        end--;
    return end < length && end > 1 && symbol[end - 1] == '.' ? end - 1 : length;
}

static size_t without_suffix(const char *symbol, size_t length)
{
    size_t stem = without_number(symbol, length);
    size_t rest = without_word(symbol, stem, ".cold");
    if (rest == stem)
        rest = without_word(symbol, stem, ".localalias");
    for (size_t i = 0; i < sizeof copy_suffixes / sizeof *copy_suffixes; i++)
        if (rest == stem && stem < length)
            rest = without_word(symbol, stem, copy_suffixes[i]);
    return rest < stem ? rest : length;
}

size_t hc_cold_parent_length(const char *symbol)
{
    size_t stem = without_number(symbol, strlen(symbol));
    size_t parent = without_word(symbol, stem, ".cold");
    return parent < stem ? parent : 0;
}

struct output {
    char *text;
    size_t length;
    size_t longest;
    jmp_buf full;
};

/* A short symbol can stand for terabytes. The demanglers hold no memory, so a jump may end them. */
static void append(const char *piece, size_t length, void *context)
{
    struct output *output = context;
    size_t room = output->longest - output->length;
    size_t taken = length < room ? length : room;

    memcpy(output->text + output->length, piece, taken);
    output->length += taken;
    output->text[output->length] = '\0';
    if (taken < length) {
        memcpy(output->text + output->longest - strlen("..."), "...", sizeof "...");
        longjmp(output->full, 1);
    }
}

/* Rust goes first, as its older symbols are valid C++ too. */
static bool demangle_into(const char *symbol, char *name, size_t longest)
{
    struct output output = {.text = name, .longest = longest};

    *name = '\0';
    if (setjmp(output.full) != 0 || rust_demangle_callback(symbol, DMGL_NO_OPTS, append, &output))
        return true;
    output.length = 0;
    return cplus_demangle_v3_callback(symbol, DMGL_NO_RECURSE_LIMIT, append, &output);
}

bool hc_demangle_cxx_or_rust(const char *symbol, char name[static HC_LONGEST_NAME + 1])
{
    return demangle_into(symbol, name, HC_LONGEST_NAME);
}

bool hc_demangle_is_risky(const char *symbol)
{
    if (strncmp(symbol, "_Z", 2) != 0 && strncmp(symbol, "_R", 2) != 0 &&
        strncmp(symbol, "_GLOBAL_", strlen("_GLOBAL_")) != 0)
        return false;
    if (strlen(symbol) > LONGEST_SAFE_SYMBOL)
        return true;
    /* Rust counts through a binder's lifetimes, however many, even where it prints none. */
    if (symbol[1] == 'R')
        return strstr(symbol, "FG") || strstr(symbol, "DG");

    /* C++ searches a pack's pattern before it prints any, and each S_ may double that. */
    size_t references = 0;
    for (const char *at = symbol; (at = strchr(at, 'S')); at++)
        references += at[1 + strspn(at + 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")] == '_';
    return references > MOST_SAFE_REFERENCES && (strstr(symbol, "Dp") || strstr(symbol, "sp") ||
                                                 strstr(symbol, "sZ") || strstr(symbol, "sP"));
}

static char *demangle_up_to(const char *symbol, size_t longest)
{
    char *buffer = malloc(longest + 1);
    char *name = buffer && demangle_into(symbol, buffer, longest) ? strdup(buffer) : NULL;
    free(buffer);
    return name;
}

static char *demangle_if_safe(const char *symbol)
{
    if (*symbol != '_' || hc_demangle_is_risky(symbol))
        return NULL;

    /* Room for the longest name would cost a mapping each time. */
    char *name = demangle_up_to(symbol, LONGEST_USUAL_NAME);
    if (!name || strlen(name) < LONGEST_USUAL_NAME)
        return name;
    free(name);
    return demangle_up_to(symbol, HC_LONGEST_NAME);
}

/* __solver_MOD_step is solver::step. gfortran writes both names in lower case. */
static char *fortran_name(const char *symbol)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789_.";
    const char *mark = strstr(symbol, "_MOD_");
    if (!mark || strncmp(symbol, "__", 2) != 0 || symbol[2] < 'a' ||
        symbol + strspn(symbol, letters) != mark + 1)
        return NULL;

    const char *procedure = mark + strlen("_MOD_");
    bool is_generated = strncmp(procedure, "__", 2) == 0; /* as __copy_solver_Grid */
    char *name;
    if (!is_generated && (*procedure < 'a' || procedure[strspn(procedure, letters)] != '\0'))
        return NULL;
    return asprintf(&name, "%.*s::%s", (int)(mark - symbol - 2), symbol + 2, procedure) < 0 ? NULL
                                                                                            : name;
}

/* What follows the function's symbol, if there is one, in that of an OpenMP construct's body. */
static const struct {
    const char *mark, *construct;
} openmp_marks[] = {
    {"._omp_fn.", "region"},
    {".omp_outlined", "region"},
    {".omp_task_entry.", "task"},
};

static size_t without_suffixes(const char *symbol, size_t length)
{
    for (size_t longer = 0; length != longer;) {
        longer = length;
        length = without_suffix(symbol, length);
    }
    return length;
}

static char *function_name(const char *symbol, size_t length, hc_demangler *other, void *context)
{
    char *plain = strndup(symbol, without_suffixes(symbol, length));
    if (!plain)
        return NULL;

    char *name = demangle_if_safe(plain) ?: fortran_name(plain);
    if (!name && other)
        name = other(plain, context);
    if (!name)
        return plain;
    free(plain);
    return name;
}

char *hc_display_name_with(const char *symbol, hc_demangler *other, void *context)
{
    size_t length = without_suffixes(symbol, strcspn(symbol, "@"));

    for (size_t i = 0; i < sizeof openmp_marks / sizeof *openmp_marks; i++) {
        const char *mark =
            memmem(symbol, length, openmp_marks[i].mark, strlen(openmp_marks[i].mark));
        if (!mark)
            continue;

        const char *number = symbol + without_number(symbol, length);
        int digits = number < symbol + length ? (int)(symbol + length - ++number) : 0;
        char *function = function_name(symbol, mark - symbol, other, context);
        char *name = NULL;
        if (function && asprintf(&name, "%s%s[OpenMP %s%s%.*s]", function, *function ? " " : "",
                                 openmp_marks[i].construct, digits ? " " : "", digits, number) < 0)
            name = NULL;
        free(function);
        return name;
    }
    return function_name(symbol, length, other, context);
}

char *hc_display_name(const char *symbol)
{
    return hc_display_name_with(symbol, NULL, NULL);
}

/* Kept only for old programs: name@VERSION, where the current one is name@@VERSION. */
static bool is_old_version(const char *symbol)
{
    const char *at = strchr(symbol, '@');
    return at && at[1] != '@';
}

bool hc_alias_is_better(const char *symbol, int binding, const char *other, int other_binding)
{
    /* Negative where `symbol` wins. Weak is no fault: glibc's public names are often weak. */
    const long differences[] = {
        (binding == STB_LOCAL) - (other_binding == STB_LOCAL),
        (long)strspn(symbol, "_") - (long)strspn(other, "_"),
        is_old_version(symbol) - is_old_version(other),
        (long)strcspn(symbol, "@") - (long)strcspn(other, "@"),
        (binding == STB_WEAK) - (other_binding == STB_WEAK),
    };
    for (size_t i = 0; i < sizeof differences / sizeof *differences; i++)
        if (differences[i] != 0)
            return differences[i] < 0;
    return strcmp(symbol, other) < 0;
}
