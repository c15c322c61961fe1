/*
 * signal_safety.c - the folders that run in a handler use only each other and the names below.
 *
 * The sources are compiled here, unoptimised, so that a call is seen as it was written: whatever
 * the build's own flags would inline, drop or add.
 */
#include "layout/folders.h"

/* Each is a name, or NAME@FILE for one that only a single file may use. */
static const char *const allowed[] = {
    /* signal-safety(7) lists these. */
    "clock_gettime", "getpid", "kill", "memchr", "memcmp", "memcpy", "memmove", "memset",
    "pthread_self", "readlink", "sigaction", "sigaddset", "strcmp", "strlen", "strncmp", "strnlen",
    "uname",
    /* glibc keeps two copies of its table, so that a handler can always read one. */
    "_dl_find_object",
    /* These only enter the kernel. */
    "clone", "mmap", "syscall",
    /* These only compute, or read what never changes. */
    "__errno_location", "getauxval", "getpagesize", "frexp", "ldexp",
    /* These are data. */
    "_GLOBAL_OFFSET_TABLE_", "__libc_single_threaded", "_cgo_topofstack", "_r_debug",
    /* Start-up alone calls these. */
    "dl_iterate_phdr@stacks/unwind/module.c", "open@stacks/unwind/private_copy.c",
    "pread@stacks/unwind/private_copy.c", "dl_iterate_phdr@stacks/unwind/file_sections.c",
    "open@stacks/unwind/file_sections.c", "pread@stacks/unwind/file_sections.c",
    "close@stacks/unwind/file_sections.c", "close@stacks/unwind/private_copy.c",
    "makecontext@stacks/unwind/own_memory.c", NULL};

/* Leaves each FILE.o beside its source. */
static void compile(const char *folders)
{
    struct outcome compiled =
        shell("cd src && find %s -name '*.c' | xargs -P 2 -I FILE cc -c -o FILE.o FILE -std=gnu11 "
              "-O0 -fPIC -fno-builtin -fno-stack-protector -U_FORTIFY_SOURCE -D_GNU_SOURCE "
              "-DHC_LIBUNWIND_PATH='\"\"' -I. -I\"$SOURCE_DIR/include\" "
              "$(pkg-config --cflags libunwind-generic)",
              folders);

    ck_assert_msg(compiled.status == 0, "%.2000s", compiled.err);
}

/* Prints NAME@FILE for each undefined symbol, and for each call through hc_libc's pointers. */
#define LIST_USES                                                                                  \
    "cd src && nm -A -u $(find * -name '*.c.o') | sed -E 's/(.*)\\.o:.* (.*)/\\2@\\1/' && "        \
    "grep -roE --include='*.[ch]' 'hc_libc\\.\\w+' %s | sed -E 's/(.*):hc_libc\\.(.*)/\\2@\\1/'"

#define LIST_DEFINITIONS "nm -g --defined-only --format=just-symbols $(find src -name '*.c.o')"

static char *unsafe_uses(void)
{
    g_auto(GStrv) safe_folders = signal_safe_folders();
    g_autofree char *folders = g_strjoinv(" ", safe_folders);
    g_autofree char *list_uses = g_strdup_printf(LIST_USES, folders);
    GString *unsafe = g_string_new("");

    assert_contains(folders, "sampler");
    compile(folders);

    g_auto(GStrv) defined = words_from(LIST_DEFINITIONS);
    g_auto(GStrv) uses = words_from(list_uses);
    for (char **use = uses; *use; use++) {
        g_autofree char *name = g_strndup(*use, strcspn(*use, "@"));

        if (!g_strv_contains((const char *const *)defined, name) &&
            !g_strv_contains(allowed, name) && !g_strv_contains(allowed, *use))
            g_string_append_printf(unsafe, "%s\n", *use);
    }
    return g_string_free(unsafe, FALSE);
}

START_TEST(signal_safe_code_calls_nothing_unsafe)
{
    g_autofree char *unsafe = unsafe_uses();

    ck_assert_msg(!*unsafe, "not known to be safe in a handler:\n%.2000s", unsafe);
}

static const char SPOILER[] = "#include \"target/common/waiting.h\"\n"
                              "#include \"target/base/libc.h\"\n"
                              "#include <stdio.h>\n"
                              "#include <stdlib.h>\n"
                              "void spoil(void) {\n"
                              "    snprintf(malloc(1), 1, \"%s\", \"\");\n"
                              "    close(0);\n"
                              "    hc_own_ledger_lock();\n"
                              "    hc_libc.pthread_create(0, 0, 0, 0);\n"
                              "}\n";

START_TEST(each_kind_of_unsafe_call_is_found)
{
    ck_assert(g_file_set_contents("src/target/sampler/new.c", SPOILER, -1, NULL));
    g_autofree char *unsafe = unsafe_uses();

    assert_contains(unsafe, "malloc@target/sampler/new.c");
    assert_contains(unsafe, "snprintf@target/sampler/new.c");
    assert_contains(unsafe, "close@target/sampler/new.c");
    assert_contains(unsafe, "hc_own_ledger_lock@target/sampler/new.c");
    assert_contains(unsafe, "pthread_create@target/sampler/new.c");
}

TEST_CASE("signal_safety")
{
    tcase_add_checked_fixture(tests, copy_sources, NULL);
    tcase_add_test(tests, signal_safe_code_calls_nothing_unsafe);
    tcase_add_test(tests, each_kind_of_unsafe_call_is_found);
}
