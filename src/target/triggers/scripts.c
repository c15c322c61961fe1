#include "target/triggers/scripts.h"

#include "base/lazy_table.h"
#include "base/pages.h"
#include "target/base/assertions.h"

#include <string.h>

enum {
    MOST_SCRIPTS = UINT16_MAX,
    BUCKETS = 1 << 14,
    CACHE_BITS = 13,
    TEXT_BLOCK_BYTES = 256 << 10,

    /* A frame's strings come cut, so only so much of each tells functions apart. */
    TELLING_NAME_BYTES = 1000,
    TELLING_FILE_BYTES = 4000,
};

struct script {
    uint64_t hash;
    hotcharge_code code;
    uint16_t next_in_bucket;
};

static struct hc_lazy_table script_table; /* by number */
HC_LARGE static uint16_t buckets[BUCKETS];
static uint32_t script_count;

/* A frame's id, whose low bits give way to the number. Storing releases that script. */
HC_LARGE static _Atomic uint64_t cache[1 << CACHE_BITS];

static uint64_t add_to_hash(uint64_t hash, const char *text, size_t size)
{
    const uint64_t fnv_prime = 0x100000001b3;

    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)text[i]) * fnv_prime;
    return (hash ^ size) * fnv_prime;
}

static char *room_for_text(size_t size)
{
    static char *next;
    static size_t left;

    if (size > left) {
        next = hc_map(TEXT_BLOCK_BYTES);
        left = next ? TEXT_BLOCK_BYTES : 0;
    }
    if (size > left)
        return NULL;
    left -= size;
    next += size;
    return next - size;
}

static struct hc_object_state *take_place(void)
{
    const size_t chunk_bytes = HC_OBJECTS_A_CHUNK * sizeof(struct hc_object_state);
    static struct hc_object_state *unadded_chunk;
    struct hc_object_state *object = hc_object_take(HC_FRAME_REGISTERED);

    if (object)
        return object;
    if (!unadded_chunk)
        unadded_chunk = hc_map(chunk_bytes);
    if (unadded_chunk && hc_objects_add_chunk(unadded_chunk))
        unadded_chunk = NULL;
    return hc_object_take(HC_FRAME_REGISTERED);
}

/* Returns 0 if there is no room. */
static hotcharge_code new_object(const char *name, const char *file, int line)
{
    size_t name_size = strlen(name) + 1;
    size_t size = name_size + strlen(file) + 1;
    struct hc_object_state *object = take_place();
    char *text = object ? room_for_text(size) : NULL;

    if (!text) {
        if (object)
            hc_object_give_back(object);
        return 0;
    }
    memcpy(text, name, name_size);
    memcpy(text + name_size, file, size - name_size);
    object->name_and_file = text;
    object->name_and_file_size = size;
    object->line = line;
    object->is_script = true;
    hc_object_publish(object);
    return object->code;
}

uint32_t hc_script_number(const char *name, const char *file, int line)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));

    struct script *scripts = hc_lazy_table_map(&script_table, (1 + MOST_SCRIPTS) * sizeof *scripts);
    if (!scripts)
        return 0;

    uint64_t hash = add_to_hash(0xcbf29ce484222325, (const char *)&line, sizeof line);
    hash = add_to_hash(hash, name, strnlen(name, TELLING_NAME_BYTES));
    hash = add_to_hash(hash, file, strnlen(file, TELLING_FILE_BYTES));

    uint16_t *bucket = &buckets[(hash >> 32) % BUCKETS];
    for (uint16_t number = *bucket; number; number = scripts[number].next_in_bucket)
        if (scripts[number].hash == hash)
            return number;

    hotcharge_code code = script_count < MOST_SCRIPTS ? new_object(name, file, line) : 0;
    if (!code)
        return 0;
    scripts[++script_count] = (struct script){hash, code, *bucket};
    *bucket = script_count;
    return script_count;
}

hotcharge_code hc_script_code(uint32_t number)
{
    const struct script *scripts = script_table.start;

    return scripts[number].code;
}

/* Mixed again, as the stamp reaches only the low bits of an id. */
static uint64_t key_of(const struct hc_frame *frame)
{
    return hc_python_code_id(frame) * 0x9e3779b97f4a7c15 & ~(uint64_t)MOST_SCRIPTS;
}

void hc_script_remember(const struct hc_frame *frame, uint32_t number)
{
    uint64_t key = key_of(frame);

    atomic_store_explicit(&cache[key >> (64 - CACHE_BITS)], key | number, memory_order_release);
}

uint32_t hc_script_recall(const struct hc_frame *frame)
{
    uint64_t key = key_of(frame);
    uint64_t number =
        key ^ atomic_load_explicit(&cache[key >> (64 - CACHE_BITS)], memory_order_acquire);

    return number <= MOST_SCRIPTS ? number : 0;
}
