/* example.c - builds seeded profiles, and logs as another program might write them. */
#include "model/profile/example.h"

#include "model/jitlog/writer.h"
#include "support/support.h"

#include <sys/resource.h>
#include <unistd.h>

static const char *const names[] = {
    "main", "", "a,b%2C<T>&\"'{}", "\x1b[2J\n", "gr\xc3\xb6\xff\xc3", "module=7"};

static const char *any_name(GRand *random)
{
    return names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))];
}

static void *any_of(const GPtrArray *items, GRand *random)
{
    return items->len ? items->pdata[g_rand_int_range(random, 0, items->len)] : NULL;
}

static void grow_code(struct hc_catalog *catalog, struct hc_window *window, GRand *random)
{
    struct hc_object like = {
        .kind = g_rand_int_range(random, 0, HC_OBJECT_KINDS),
        .name = any_name(random),
        .module = hc_catalog_module(catalog, any_name(random), "/lib/a,b.so", "00ff"),
        .file = any_name(random),
        .line = g_rand_int(random),
        .start = g_rand_int(random),
        .end = G_MAXUINT64,
        .origin = any_of(catalog->objects, random),
    };
    const struct hc_object *object = hc_catalog_object(catalog, &like);
    const struct hc_site *site = hc_catalog_site(catalog, any_name(random), any_name(random), 3,
                                                 any_of(catalog->sites, random));
    hc_catalog_node(catalog, NULL, object, 0, NULL, g_rand_int_range(random, 0, HC_STACK_ENDS));
    hc_catalog_node(catalog, any_of(catalog->nodes, random), object, 5, site, HC_STACK_WHOLE);
    hc_catalog_add_fingerprint(catalog,
                               &(struct hc_fingerprint){0, site->file, 10, 20, .sha256 = "abcd"});

    struct hc_charge charge = {object, g_rand_double(random) * 1000, g_rand_double(random)};
    window->charges = g_array_append_val(g_array_new(FALSE, FALSE, sizeof charge), charge);
}

GBytes *example_code(void)
{
    return g_bytes_new_static("\x90\0\xc3", 3);
}

static const struct hc_compile *add_compile(struct hc_catalog *catalog, struct hc_window *window,
                                            const struct hc_compile *like)
{
    const struct hc_compile *compile = hc_catalog_add_compile(catalog, like);
    g_ptr_array_add(window->compiles, (void *)compile);
    return compile;
}

static void grow_compiles(struct hc_catalog *catalog, struct hc_window *window, GRand *random)
{
    g_autoptr(GBytes) code = example_code();
    struct hc_compile compile = {.object = any_of(catalog->objects, random),
                                 .begin_ns = hc_window_end_ns(window),
                                 .cost_ns = 27,
                                 .reason = any_name(random)};
    add_compile(catalog, window, &compile);
    compile.done = true;
    compile.code = code;
    compile.jit_object = any_of(catalog->objects, random);
    for (int tier = 0; tier < 2; tier++) {
        compile.start = g_rand_int(random);
        compile.end = compile.start + 3;
        compile.replaces = add_compile(catalog, window, &compile);
    }
    hc_catalog_free_compile(catalog, compile.replaces->replaces, compile.begin_ns);
    g_ptr_array_add(window->freed_compiles, (void *)compile.replaces->replaces);
}

static void grow_samples(struct hc_catalog *catalog, struct hc_window *window, GRand *random)
{
    const struct hc_process *process =
        hc_catalog_add_process(catalog, any_of(catalog->processes, random), 77, any_name(random));
    const struct hc_thread *thread = hc_catalog_add_thread(catalog, process, 78, any_name(random));
    const struct hc_thread *renamed = any_of(catalog->threads, random);
    g_ptr_array_add(window->processes, (void *)process);
    if (hc_catalog_rename_thread(catalog, renamed, any_name(random)))
        g_ptr_array_add(window->renamed_threads, (void *)renamed);

    /* The new nodes and thread come first, so that the log needs all that the catalog has. */
    for (guint i = 1; i <= 10; i++)
        hc_window_add_sample(
            window, &(struct hc_sample){window->start_ns + i * 7000ULL,
                                        i <= 2 ? catalog->nodes->pdata[catalog->nodes->len - i]
                                               : any_of(catalog->nodes, random),
                                        i <= 2 ? thread : any_of(catalog->threads, random),
                                        {i, g_rand_int(random)},
                                        i % 3 ? (guint64)i << (6 * i) : 0});
    hc_window_add_wait(window, &(struct hc_wait){window->start_ns + 9000,
                                                 catalog->nodes->pdata[catalog->nodes->len - 1],
                                                 thread, HC_WAIT_DISK, 1, 2000, 5000});
}

void grow(struct hc_catalog *catalog, struct hc_window *window, GRand *random)
{
    window->wall_ns = 250000000;
    window->command = hc_catalog_text(catalog, names[2]);
    window->period_ns = 4000000;
    window->user_ns = 200;
    window->system_ns = 30;
    window->has_kernel_times = true;
    grow_code(catalog, window, random);
    grow_compiles(catalog, window, random);
    grow_samples(catalog, window, random);

    struct hc_trigger trigger = {hc_window_end_ns(window),
                                 any_of(catalog->objects, random),
                                 any_of(catalog->processes, random),
                                 g_rand_double(random),
                                 0.1,
                                 0,
                                 HC_CAUSE_PAYBACK,
                                 0};
    g_array_append_val(window->triggers, trigger);
    hc_window_set(window, trigger.time_ns, HC_WATERMARK, g_rand_double_range(random, 0.01, 1));
    hc_notes_add(&window->losses, any_name(random), NULL, 2);
    hc_notes_add(&window->notes, HC_KEY_PERF_DENIED, any_name(random), 1);
}

GByteArray *record_run(struct hc_profile *profile, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GByteArray *log = g_byte_array_new();
    struct hc_log_writer *writer = hc_log_writer_new(profile->catalog, 0);
    struct hc_window window;
    hc_window_init(&window);
    for (enum hc_flush what = HC_FLUSH_NEWS; what <= HC_FLUSH_LAST; what++) {
        grow(profile->catalog, &window, random);
        window.ended = what == HC_FLUSH_LAST;
        hc_log_writer_flush(writer, &window, what, log);
        hc_window_add(&profile->sum, &window);
        hc_window_advance(&window);
    }
    hc_window_clear(&window);
    hc_log_writer_free(writer);
    return log;
}

GByteArray *log_of(const char *const *ops)
{
    g_autoptr(GPtrArray) listed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GByteArray) body = g_byte_array_new();
    for (; *ops; ops++) {
        const char *arguments = strchr(*ops, ',');
        g_autofree char *text = g_strconcat("?", arguments, NULL);
        hc_jitlog_resop(body, listed->len, text, "");
        g_ptr_array_add(listed, g_strndup(*ops, arguments - *ops));
    }
    GByteArray *log = g_byte_array_new();
    hc_jitlog_header(log, "x86_64");
    hc_jitlog_resop_meta(log, (const char *const *)listed->pdata, listed->len);
    hc_jitlog_start_trace(log, 1, "bridge", 0, "hotcharge.stacks");
    hc_jitlog_trace_opt(log, 1);
    return g_byte_array_append(log, body->data, body->len);
}

struct hc_profile *load_bytes(const guint8 *bytes, size_t size, GError **error)
{
    struct hc_profile *profile = hc_profile_new();
    struct hc_loader *loader = hc_loader_new(profile, "log");
    bool ok = hc_loader_feed(loader, bytes, size / 2, error) &&
              hc_loader_feed(loader, bytes + size / 2, size - size / 2, error) &&
              hc_loader_finish(loader, error);
    hc_loader_free(loader);
    if (!ok)
        g_clear_pointer(&profile, hc_profile_free);
    return profile;
}

void save(const char *path, const GByteArray *log)
{
    ck_assert(g_file_set_contents_full(path, (const char *)log->data, log->len,
                                       G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

void allow_only_more_memory(size_t bytes)
{
    g_autofree char *pages = NULL;

    ck_assert(g_file_get_contents("/proc/self/statm", &pages, NULL, NULL));
    bytes += g_ascii_strtoull(pages, NULL, 10) * getpagesize();
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, RLIM_INFINITY}), 0);
}

void allow_any_memory(void)
{
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}), 0);
}
