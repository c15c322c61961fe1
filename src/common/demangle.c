/* demangle.c - from an ELF symbol to the name that people know. */
#include "common/demangle.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

/* Keeps libiberty.h from declaring basename() in conflict with glibc. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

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

char *hc_display_name(const char *symbol)
{
    size_t length = strcspn(symbol, "@");
    for (size_t longer = 0; length != longer;) {
        longer = length;
        length = without_suffix(symbol, length);
    }
    char *plain = strndup(symbol, length);
    if (!plain)
        return NULL;

    /*
     * cplus_demangle() does the same, but exits when memory runs out. Rust goes first, as its
     * older symbols are valid C++ too.
     */
    char *demangled = rust_demangle(plain, DMGL_NO_OPTS);
    if (!demangled)
        demangled = cplus_demangle_v3(plain, DMGL_NO_OPTS);
    if (!demangled)
        return plain;
    free(plain);
    return demangled;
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
