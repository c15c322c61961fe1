#include "views/assembly/disassembly.h"

#include "views/assembly/imports.h"
#include "views/assembly/same_binary.h"
#include "views/shared/names.h"
#include "views/shared/summary.h"

enum { MOST_INLINED_LINES = 256 };

static const char *const miss_reasons[HC_MISSES] = {
    [HC_MISS_NO_ADDRESS] = "the log has no instruction addresses for it. Logs of release 1.0.0 "
                           "have none; nor has code that is sampled at safepoints, or a second "
                           "build among merged logs",
    [HC_MISS_NO_CODE] = "the log does not hold its machine code. A perf map gives none, nor does a "
                        "compile with no address, and of rotated logs only one has each compile",
    [HC_MISS_INTERPRETED] = "it is interpreted, so it has no machine code; leave out --asm for "
                            "its lines",
};

/* What is needed while one listing is made. */
struct lister {
    struct hc_disassembly *disassembly;
    const struct hc_profile *profile;
    const struct hc_annotation *annotation;
    struct hc_code_listing listing;
    struct hc_binary *binary; /* NULL for a compile */
    bool has_lines;
};

static void add_note(struct hc_code_listing *listing, const char *note)
{
    if (!g_ptr_array_find_with_equal_func(listing->notes, note, g_str_equal, NULL))
        g_ptr_array_add(listing->notes, g_strdup(note));
}

static void find_lines(struct hc_binary *binary, guint64 address, struct hc_listed_instruction *row)
{
    struct hc_source_line lines[MOST_INLINED_LINES];
    size_t count = hc_binary_lines(binary, address, lines, MOST_INLINED_LINES);

    if (count > 0)
        row->own = lines[count - 1];
    if (count > 1)
        row->inlined = lines[0];
}

/* With no build id only the code was checked, and a build from edited source may have the same. */
static bool has_lines_of_the_run(struct hc_binary *binary, const struct hc_sampled_code *code)
{
    for (guint i = 0; i < code->hits->len; i++) {
        const struct hc_hit *hit = &g_array_index(code->hits, struct hc_hit, i);
        struct hc_listed_instruction row = {0};

        find_lines(binary, hit->address, &row);
        if (hit->line && (guint32)row.own.line != hit->line)
            return false;
    }
    return true;
}

static const char *text_of(struct lister *lister, struct hc_source_line line)
{
    if (!line.file || line.line <= 0)
        return NULL;

    const struct hc_source_file *source =
        hc_source_files_get(lister->disassembly->sources, lister->profile, line.file,
                            lister->listing.code->object->module, &lister->annotation->search);
    if (source->problem)
        add_note(&lister->listing, source->problem);
    return source->lines && (guint)line.line <= source->lines->len
               ? source->lines->pdata[line.line - 1]
               : NULL;
}

static const struct hc_imports *imports_of(struct lister *lister)
{
    GHashTable *all = lister->disassembly->imports;

    if (!g_hash_table_contains(all, lister->binary))
        g_hash_table_insert(all, lister->binary, hc_imports_new(hc_binary_file(lister->binary)));
    return g_hash_table_lookup(all, lister->binary);
}

/* Code with no symbol gets the name that a report would give it. */
static char *name_at(struct lister *lister, guint64 address)
{
    const struct hc_native_function *function =
        hc_binary_function(lister->binary, address, address, 1);
    g_autofree char *import = g_str_has_suffix(function->name, "@plt")
                                  ? hc_imports_name_stub(imports_of(lister), address)
                                  : NULL;

    if (import)
        return g_strconcat(import, "@plt", NULL);
    if (address <= function->start || address >= function->end)
        return g_strdup(function->name);
    return g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", function->name,
                           address - function->start);
}

static void add_row(struct lister *lister, guint index, bool follows_gap)
{
    const struct hc_timed_instruction *instruction =
        hc_instruction_at(lister->listing.instructions, index);
    struct hc_listed_instruction row = {instruction, .follows_gap = follows_gap};

    if (lister->binary && instruction->decoded.target && !instruction->jumps_inside)
        row.target_name = name_at(lister, instruction->decoded.target);
    if (lister->has_lines)
        find_lines(lister->binary, instruction->address, &row);
    row.source_text = text_of(lister, row.own);
    if (instruction->decoded.is_unknown)
        add_note(&lister->listing, "bytes that capstone cannot decode are shown as .byte");
    g_array_append_val(lister->listing.rows, row);
}

static bool follows_on(const GArray *all, guint index)
{
    const struct hc_timed_instruction *before = hc_instruction_at(all, index - 1);

    return before->address + before->decoded.size == hc_instruction_at(all, index)->address;
}

static void add_rows(struct lister *lister)
{
    const GArray *all = lister->listing.instructions;
    guint context = lister->annotation->context;
    guint next = 0; /* the first that has been neither listed nor passed over */

    for (guint hot = 0; hot < all->len; hot++) {
        if (hc_weight_is_zero(hc_instruction_at(all, hot)->weight))
            continue;
        for (guint i = MAX(next, hot - MIN(hot, context)); i < all->len && i <= hot + context;
             next = ++i)
            add_row(lister, i, i > next || (i > 0 && !follows_on(all, i)));
    }
}

static void clear_row(void *row)
{
    g_free(((struct hc_listed_instruction *)row)->target_name);
}

static void clear_listing(void *data)
{
    struct hc_code_listing *listing = data;

    g_clear_pointer(&listing->instructions, g_array_unref);
    g_array_unref(listing->rows);
    g_ptr_array_unref(listing->notes);
}

static void list_code(struct lister *lister, const struct hc_sampled_code *code,
                      const char *binary_path)
{
    const struct hc_module *module = code->object->module;
    struct hc_code_listing *listing = &lister->listing;
    g_autoptr(GError) error = NULL;

    *listing = (struct hc_code_listing){
        .code = code,
        .path = module ? module->path : "",
        .rows = g_array_new(FALSE, FALSE, sizeof(struct hc_listed_instruction)),
        .notes = g_ptr_array_new_with_free_func(g_free),
    };
    g_array_set_clear_func(listing->rows, clear_row);
    if (module)
        lister->binary = hc_same_binary(lister->disassembly->symbols, module, binary_path, &error);
    if (!error)
        listing->instructions = hc_instructions_of(code, lister->binary, &error);
    if (error) {
        add_note(listing, error->message);
        return;
    }
    if (module) {
        listing->path = hc_binary_path(lister->binary);
        lister->has_lines = has_lines_of_the_run(lister->binary, code);
        if (!lister->has_lines)
            add_note(listing, "source lines are left out, as the debug information that the run "
                              "had is gone or has changed");
    }
    add_rows(lister);
}

static void note_misses(struct hc_disassembly *disassembly)
{
    for (enum hc_miss miss = 0; miss < HC_MISSES; miss++) {
        struct hc_weight weight = disassembly->samples.missed[miss];

        hc_weight_add(&disassembly->unlisted, weight);
        if (!hc_weight_is_zero(weight))
            g_ptr_array_add(disassembly->notes,
                            g_strdup_printf("%.2f s of the function's self time is not shown: %s",
                                            hc_seconds(weight.cpu_ns), miss_reasons[miss]));
    }
}

static bool names_a_script(const struct hc_catalog *catalog, GHashTable *names)
{
    for (guint i = 0; i < catalog->objects->len; i++) {
        const struct hc_object *object = catalog->objects->pdata[i];

        if (object->is_script && g_hash_table_contains(names, object->name))
            return true;
    }
    return false;
}

/* NULL if there is something. */
static const char *why_nothing_is_shown(const struct hc_disassembly *disassembly, bool is_script)
{
    const struct hc_code_listing *listings = (const void *)disassembly->listings->data;

    for (guint i = 0; i < disassembly->listings->len; i++)
        if (listings[i].instructions)
            return NULL;
    if (disassembly->listings->len > 0)
        return listings->notes->pdata[0];
    for (enum hc_miss miss = 0; miss < HC_MISSES; miss++)
        if (!hc_weight_is_zero(disassembly->samples.missed[miss]))
            return miss_reasons[miss];
    if (is_script) /* its own samples end in the interpreter */
        return miss_reasons[HC_MISS_INTERPRETED];
    return "all of its time is in what it calls; leave out --asm to see from which lines";
}

struct hc_disassembly *hc_disassembly_new(const struct hc_profile *profile,
                                          const struct hc_annotation *annotation,
                                          const char *binary_path, GError **error)
{
    struct hc_disassembly *disassembly = g_new(struct hc_disassembly, 1);

    *disassembly = (struct hc_disassembly){
        .listings = g_array_new(FALSE, FALSE, sizeof(struct hc_code_listing)),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .samples = hc_code_samples_of(profile, annotation->names),
        .symbols = hc_symbols_new(),
        .imports = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)hc_imports_free),
        .sources = hc_source_files_new(),
    };
    g_array_set_clear_func(disassembly->listings, clear_listing);
    for (guint i = 0; i < disassembly->samples.codes->len; i++) {
        struct lister lister = {disassembly, profile, .annotation = annotation};

        list_code(&lister, disassembly->samples.codes->pdata[i], binary_path);
        g_array_append_val(disassembly->listings, lister.listing);
    }
    note_misses(disassembly);

    const char *why =
        why_nothing_is_shown(disassembly, names_a_script(profile->catalog, annotation->names));
    if (!why)
        return disassembly;
    g_set_error(error, HC_VIEW_ERROR, 0, "cannot show the function's instructions: %s", why);
    hc_disassembly_free(disassembly);
    return NULL;
}

void hc_disassembly_free(struct hc_disassembly *disassembly)
{
    g_array_unref(disassembly->listings);
    g_ptr_array_unref(disassembly->notes);
    hc_code_samples_clear(&disassembly->samples);
    g_hash_table_unref(disassembly->imports);
    hc_symbols_free(disassembly->symbols);
    g_hash_table_unref(disassembly->sources);
    g_free(disassembly);
}
