#include "collector/naming/attempts.h"

#include "collector/naming/id_table.h"

/* Each applies to the code that an image has half sent, and to all that awaits the next flush. */
enum { MOST_HELD_BYTES = 32 << 20, MOST_ARRIVING = 1024 };

/* How far up a line of forks an attempt is sought. */
enum { MOST_GENERATIONS = 16 };

struct hc_outcomes {
    struct hc_id_table by_id;        /* hotcharge_compile -> struct hc_compile */
    struct hc_outcomes *forked_from; /* or NULL */
    unsigned generation;
};

struct hc_attempts {
    struct hc_catalog *catalog;
    struct hc_window *window;
    struct hc_code_map *code;
    struct hc_outcomes *outcomes;
    GHashTable *arriving; /* hotcharge_compile -> GByteArray */
    size_t arriving_bytes;
};

struct hc_outcomes *hc_outcomes_new(struct hc_outcomes *forked_from)
{
    struct hc_outcomes *outcomes = g_rc_box_new0(struct hc_outcomes);

    hc_id_table_init(&outcomes->by_id, NULL);
    if (forked_from && forked_from->generation < MOST_GENERATIONS) {
        outcomes->forked_from = g_rc_box_acquire(forked_from);
        outcomes->generation = forked_from->generation + 1;
    }
    return outcomes;
}

static void clear_outcomes(void *data)
{
    struct hc_outcomes *outcomes = data;

    hc_id_table_clear(&outcomes->by_id);
    g_clear_pointer(&outcomes->forked_from, hc_outcomes_release);
}

void hc_outcomes_release(struct hc_outcomes *outcomes)
{
    g_rc_box_release_full(outcomes, clear_outcomes);
}

static void keep_compile(void *compile, void *sweep)
{
    hc_sweep_keep(sweep, HC_COMPILES, compile);
}

void hc_outcomes_keep(const struct hc_outcomes *outcomes, struct hc_sweep *sweep)
{
    for (; outcomes && hc_sweep_first_visit(sweep, outcomes); outcomes = outcomes->forked_from)
        hc_id_table_visit(&outcomes->by_id, keep_compile, sweep);
}

struct hc_attempts *hc_attempts_new(struct hc_catalog *catalog, struct hc_window *window,
                                    struct hc_code_map *code, struct hc_outcomes *outcomes)
{
    struct hc_attempts attempts = {
        .catalog = catalog,
        .window = window,
        .code = code,
        .outcomes = outcomes,
        .arriving = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_byte_array_unref),
    };

    return g_memdup2(&attempts, sizeof attempts);
}

void hc_attempts_free(struct hc_attempts *attempts)
{
    g_hash_table_unref(attempts->arriving);
    g_free(attempts);
}

/* Returns what has arrived of the code, or NULL. */
static GBytes *take_bytes(struct hc_attempts *attempts, uint64_t compile)
{
    void *bytes = NULL;

    if (!g_hash_table_steal_extended(attempts->arriving, GSIZE_TO_POINTER(compile), NULL, &bytes))
        return NULL;
    attempts->arriving_bytes -= ((GByteArray *)bytes)->len;
    return g_byte_array_free_to_bytes(bytes);
}

static GByteArray *begin_bytes(struct hc_attempts *attempts, uint64_t compile)
{
    GByteArray *bytes = g_byte_array_new();

    /* So many can only be left over from attempts whose outcomes were lost. */
    if (g_hash_table_size(attempts->arriving) >= MOST_ARRIVING) {
        g_hash_table_remove_all(attempts->arriving);
        attempts->arriving_bytes = 0;
    }
    g_hash_table_insert(attempts->arriving, GSIZE_TO_POINTER(compile), bytes);
    return bytes;
}

void hc_attempts_add_bytes(struct hc_attempts *attempts, const struct hc_code_bytes_record *record)
{
    GByteArray *bytes = g_hash_table_lookup(attempts->arriving, GSIZE_TO_POINTER(record->compile));

    if (record->offset != (bytes ? bytes->len : 0) ||
        attempts->arriving_bytes + record->size > MOST_HELD_BYTES) {
        g_bytes_unref(take_bytes(attempts, record->compile));
        return;
    }
    g_byte_array_append(bytes ? bytes : begin_bytes(attempts, record->compile), record->bytes,
                        record->size);
    attempts->arriving_bytes += record->size;
}

/* The image's own come first: after a fork, parent and child give out the same ids. */
static const struct hc_compile *find_done(const struct hc_attempts *attempts, uint64_t id)
{
    const struct hc_compile *compile = NULL;

    for (const struct hc_outcomes *outcomes = attempts->outcomes; id && outcomes && !compile;
         outcomes = outcomes->forked_from)
        compile = hc_id_table_get(&outcomes->by_id, id);
    return compile && compile->done ? compile : NULL;
}

static void describe_code(struct hc_compile *compile, const struct hc_object *jit_object,
                          GBytes *bytes, const struct hc_catalog *catalog)
{
    size_t size = jit_object->end - jit_object->start;

    compile->object = jit_object->origin;
    compile->jit_object = jit_object;
    compile->start = jit_object->start;
    compile->end = jit_object->end;
    if (bytes && g_bytes_get_size(bytes) == size && catalog->code_bytes + size <= MOST_HELD_BYTES)
        compile->code = bytes;
}

bool hc_attempts_end(struct hc_attempts *attempts, const struct hc_compile_record *record,
                     uint64_t time_ns)
{
    if (hc_id_table_get(&attempts->outcomes->by_id, record->compile))
        return false;

    g_autoptr(GBytes) bytes = take_bytes(attempts, record->compile);
    const struct hc_object *jit_object = hc_code_map_compiled(attempts->code, record->compile);
    struct hc_compile compile = {
        .begin_ns = time_ns - MIN(record->elapsed_ns, time_ns),
        .cost_ns = record->cost_ns,
        .done = record->is_done,
        .owns_helpers = record->is_done,
        .reason = record->reason,
        .replaces = record->is_done ? find_done(attempts, record->replaces) : NULL,
    };

    if (compile.done && jit_object)
        describe_code(&compile, jit_object, bytes, attempts->catalog);
    else
        compile.object = hc_code_map_find(attempts->code, &record->object).object;

    const struct hc_compile *added = hc_catalog_add_compile(attempts->catalog, &compile);
    hc_id_table_put(&attempts->outcomes->by_id, record->compile, added);
    g_ptr_array_add(attempts->window->compiles, (void *)added);
    return true;
}

void hc_attempts_free_code(struct hc_attempts *attempts, uint64_t compile, uint64_t time_ns)
{
    const struct hc_compile *done = find_done(attempts, compile);

    if (done && hc_catalog_free_compile(attempts->catalog, done, time_ns))
        g_ptr_array_add(attempts->window->freed_compiles, (void *)done);
}
