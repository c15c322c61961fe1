/* example.c - builds seeded profiles, and logs as another program might write them. */
#include "profile/example.h"

#include "jitlog/writer.h"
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

static void grow_code(struct hc_profile *profile, GRand *random)
{
    struct hc_object like = {
        .kind = g_rand_int_range(random, 0, HC_OBJECT_KINDS),
        .name = any_name(random),
        .module = hc_profile_module(profile, any_name(random), "/lib/a,b.so", "00ff"),
        .file = any_name(random),
        .line = g_rand_int(random),
        .start = g_rand_int(random),
        .end = G_MAXUINT64,
        .origin = any_of(profile->objects, random),
    };
    struct hc_object *object = hc_profile_object(profile, &like);
    object->charge = g_rand_double(random) * 1000;
    object->share = g_rand_double(random);
    const struct hc_site *site = hc_profile_site(profile, any_name(random), any_name(random), 3,
                                                 any_of(profile->sites, random));
    hc_profile_node(profile, NULL, object, 0, NULL, g_rand_int_range(random, 0, HC_STACK_ENDS));
    hc_profile_node(profile, any_of(profile->nodes, random), object, 5, site, HC_STACK_WHOLE);
    hc_profile_add_fingerprint(profile,
                               &(struct hc_fingerprint){site->file, 10, 20, .sha256 = "abcd"});
}

GBytes *example_code(void)
{
    return g_bytes_new_static("\x90\0\xc3", 3);
}

static void grow_compiles(struct hc_profile *profile, GRand *random)
{
    g_autoptr(GBytes) code = example_code();
    struct hc_compile compile = {.object = any_of(profile->objects, random),
                                 .begin_ns = profile->run.wall_ns,
                                 .cost_ns = 27,
                                 .reason = any_name(random)};
    hc_profile_add_compile(profile, &compile);
    compile.done = true;
    compile.code = code;
    compile.jit_object = any_of(profile->objects, random);
    for (int tier = 0; tier < 2; tier++) {
        compile.start = g_rand_int(random);
        compile.end = compile.start + 3;
        compile.replaces = hc_profile_add_compile(profile, &compile);
    }
    hc_profile_free_compile(profile, compile.replaces->replaces, profile->run.wall_ns);
}

void grow(struct hc_profile *profile, GRand *random)
{
    guint64 now = profile->run.wall_ns += 250000000;
    profile->run.command = hc_profile_text(profile, names[2]);
    profile->run.period_ns = 4000000;
    profile->run.user_ns += 200;
    profile->run.system_ns += 30;
    profile->run.has_kernel_times = profile->has_charges = true;
    grow_code(profile, random);
    grow_compiles(profile, random);

    const struct hc_process *process =
        hc_profile_add_process(profile, any_of(profile->processes, random), 77, any_name(random));
    hc_profile_add_thread(profile, process, 78, any_name(random));
    hc_profile_rename_thread(profile, any_of(profile->threads, random), any_name(random));
    for (guint64 i = 1; i <= 10; i++)
        hc_profile_add_row(profile, &(struct hc_row){now,
                                                     any_of(profile->nodes, random),
                                                     any_of(profile->threads, random),
                                                     {i, g_rand_int(random)}});
    hc_profile_add_trigger(profile, &(struct hc_trigger){now, any_of(profile->objects, random),
                                                         process, g_rand_double(random), 0.1});
    hc_profile_set(profile, now, HC_WATERMARK, g_rand_double_range(random, 0.01, 1));
    hc_profile_loss(profile, any_name(random))->count += 2;
    hc_profile_note(profile, HC_KEY_PERF_DENIED, any_name(random))->count++;
}

GByteArray *record_run(struct hc_profile *profile, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GByteArray *log = g_byte_array_new();
    struct hc_log_writer *writer = hc_log_writer_new(profile);
    for (enum hc_flush what = HC_FLUSH_NEWS; what <= HC_FLUSH_FINAL; what++) {
        grow(profile, random);
        profile->run.ended = what == HC_FLUSH_FINAL;
        hc_log_writer_flush(writer, what, log);
    }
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
