#include "model/profile/notes.h"

bool hc_note_is_lasting(const struct hc_run_note *note)
{
    static const char *const keys[] = {
        HC_KEY_PERF_CLOCK,   HC_KEY_PERF_DENIED,    HC_KEY_NOT_PRELOADED,
        HC_KEY_NO_LIBUNWIND, HC_KEY_PERF_MAP,       HC_KEY_WAITS_UNWATCHED,
        HC_KEY_WAITS_DENIED, HC_KEY_USER_TIME_ONLY, NULL};

    return g_strv_contains(keys, note->key);
}

static guint hash_note(const void *item)
{
    const struct hc_run_note *note = item;

    return g_str_hash(note->key) * 31 + g_str_hash(note->detail);
}

static gboolean is_same_note(const void *left, const void *right)
{
    const struct hc_run_note *a = left;
    const struct hc_run_note *b = right;

    return g_str_equal(a->key, b->key) && g_str_equal(a->detail, b->detail);
}

static void free_note(void *item)
{
    struct hc_run_note *note = item;

    g_free(note->key);
    g_free(note->detail);
    g_free(note);
}

struct hc_notes hc_notes_new(void)
{
    return (struct hc_notes){g_ptr_array_new_with_free_func(free_note),
                             g_hash_table_new(hash_note, is_same_note)};
}

void hc_notes_clear(struct hc_notes *notes)
{
    g_hash_table_unref(notes->set);
    g_ptr_array_unref(notes->all);
}

const struct hc_run_note *hc_notes_add(struct hc_notes *notes, const char *key, const char *detail,
                                       guint64 count)
{
    struct hc_run_note like = {(char *)key, detail ? (char *)detail : "", 0};
    struct hc_run_note *note = g_hash_table_lookup(notes->set, &like);

    if (!note) {
        note = g_new(struct hc_run_note, 1);
        *note = (struct hc_run_note){g_strdup(like.key), g_strdup(like.detail), 0};
        g_ptr_array_add(notes->all, note);
        g_hash_table_add(notes->set, note);
    }
    note->count += count;
    return note;
}

void hc_notes_add_all(struct hc_notes *notes, const struct hc_notes *more)
{
    for (guint i = 0; i < more->all->len; i++) {
        const struct hc_run_note *note = more->all->pdata[i];

        hc_notes_add(notes, note->key, note->detail, note->count);
    }
}

void hc_notes_move(struct hc_notes *notes, struct hc_notes *from)
{
    hc_notes_add_all(notes, from);
    hc_notes_clear(from);
    *from = hc_notes_new();
}

bool hc_notes_have(const struct hc_notes *notes, const char *key)
{
    for (guint i = 0; i < notes->all->len; i++)
        if (g_str_equal(((const struct hc_run_note *)notes->all->pdata[i])->key, key))
            return true;
    return false;
}

guint64 hc_notes_count(const struct hc_notes *notes, const char *key)
{
    guint64 count = 0;

    for (guint i = 0; i < notes->all->len; i++) {
        const struct hc_run_note *note = notes->all->pdata[i];

        if (g_str_equal(note->key, key))
            count += note->count;
    }
    return count;
}

guint64 hc_notes_total(const struct hc_notes *notes)
{
    guint64 total = 0;

    for (guint i = 0; i < notes->all->len; i++)
        total += ((const struct hc_run_note *)notes->all->pdata[i])->count;
    return total;
}
