#include "collector/naming/naming.h"

#include "collector/naming/id_table.h"
#include "collector/naming/mappings.h"
#include "collector/naming/python_codes.h"
#include "collector/naming/system_calls.h"

#include <string.h>

enum { MOST_INLINED_LINES = 32 };

struct hc_namer {
    struct hc_catalog *catalog;
    struct hc_symbols *symbols;
    GHashTable *files; /* struct hc_binary -> struct file */
    struct hc_python_scopes *python_scopes;
};

/* What has been looked up in a binary. It goes when the binary does. */
struct file {
    struct hc_binary *binary;
    bool is_interpreter;
    GHashTable *objects; /* struct hc_native_function -> struct hc_object */
    GHashTable *places;  /* address in the file -> struct hc_place */
};

/* It joins the profile only when a sample or a trigger names it. */
struct registration {
    const struct hc_object *object;
    guint32 line;
    char *name;
    char *file;
    bool is_script;
};

struct hc_code_map {
    struct hc_namer *namer;
    struct hc_mappings *mappings;
    struct hc_id_table registrations; /* by hotcharge_code */
    struct hc_id_table compiled;      /* hotcharge_compile -> struct hc_object */
    struct hc_python_codes *python;
};

static void free_file(void *data)
{
    struct file *file = data;

    g_hash_table_unref(file->objects);
    g_hash_table_unref(file->places);
    g_free(file);
}

static void free_registration(void *data)
{
    struct registration *registration = data;

    g_free(registration->name);
    g_free(registration->file);
    g_free(registration);
}

static void drop_file(struct hc_binary *binary, void *namer)
{
    g_hash_table_remove(((struct hc_namer *)namer)->files, binary);
}

struct hc_namer *hc_namer_new(struct hc_catalog *catalog, struct hc_symbols *symbols)
{
    struct hc_namer *namer = g_new(struct hc_namer, 1);

    *namer = (struct hc_namer){catalog, symbols, g_hash_table_new_full(NULL, NULL, NULL, free_file),
                               hc_python_scopes_new()};
    hc_symbols_watch_drops(symbols, drop_file, namer);
    return namer;
}

void hc_namer_free(struct hc_namer *namer)
{
    hc_symbols_watch_drops(namer->symbols, NULL, NULL);
    g_hash_table_unref(namer->files);
    hc_python_scopes_free(namer->python_scopes);
    g_free(namer);
}

struct hc_symbols *hc_namer_symbols(const struct hc_namer *namer)
{
    return namer->symbols;
}

struct hc_code_map *hc_code_map_new(struct hc_namer *namer, const struct hc_process_record *process)
{
    struct hc_code_map *map = g_new(struct hc_code_map, 1);

    map->namer = namer;
    map->mappings = hc_mappings_new(namer->symbols, process);
    hc_id_table_init(&map->registrations, free_registration);
    hc_id_table_init(&map->compiled, NULL);
    map->python = hc_python_codes_new(namer->catalog, namer->python_scopes);
    return map;
}

void hc_code_map_free(struct hc_code_map *map)
{
    hc_mappings_free(map->mappings);
    hc_id_table_clear(&map->registrations);
    hc_id_table_clear(&map->compiled);
    hc_python_codes_free(map->python);
    g_free(map);
}

static struct file *file_of(struct hc_namer *namer, struct hc_binary *binary)
{
    struct file *file = g_hash_table_lookup(namer->files, binary);
    if (file)
        return file;

    file = g_new0(struct file, 1);
    file->binary = binary;
    file->objects = g_hash_table_new(NULL, NULL);
    file->places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_insert(namer->files, binary, file);
    return file;
}

void hc_code_map_add_module(struct hc_code_map *map, const struct hc_module_record *record,
                            struct hc_binary *binary)
{
    hc_mappings_add(map->mappings, record, binary);
    if (binary && record->is_interpreter)
        file_of(map->namer, binary)->is_interpreter = true;
}

void hc_code_map_add_python_code(struct hc_code_map *map,
                                 const struct hc_python_code_record *record)
{
    hc_python_codes_add(map->python, record);
}

void hc_code_map_add_object(struct hc_code_map *map, const struct hc_object_record *record)
{
    const char *name = record->name_and_file;
    const char *file = name + strlen(name) + 1;
    g_autofree char *qualified = NULL;

    /* Python 3.10 gives no more, and a trigger must name the function as its samples do. */
    if (record->is_script && *name && !strchr(name, '.')) {
        qualified =
            hc_python_scopes_qualify(map->namer->python_scopes, name, file, MAX(record->line, 0));
        name = qualified;
    }

    struct registration registration = {
        .line = MAX(record->line, 0),
        .is_script = record->is_script,
        .name = g_strdup(*name ? name : HC_NAME_NAMELESS),
        .file = g_strdup(file),
    };

    hc_id_table_put(&map->registrations, record->code,
                    g_memdup2(&registration, sizeof registration));
}

static const struct hc_module *module_of(struct hc_catalog *catalog, struct hc_binary *binary)
{
    struct hc_module like = {
        .name = hc_binary_name(binary),
        .path = hc_binary_path(binary),
        .build_id = hc_binary_build_id(binary),
        .code_crc = hc_binary_build_id(binary) ? 0 : hc_binary_code_crc(binary),
    };

    return hc_catalog_module_like(catalog, &like);
}

static const struct hc_object *object_of(struct hc_catalog *catalog, struct file *file,
                                         const struct hc_native_function *function)
{
    const struct hc_object *object = g_hash_table_lookup(file->objects, function);
    if (object)
        return object;

    struct hc_source_line declaration = hc_binary_declaration(file->binary, function);
    struct hc_object like = {
        .kind = HC_OBJECT_NATIVE,
        .name = function->name,
        .module = module_of(catalog, file->binary),
        .file = declaration.file,
        .line = declaration.line,
        .start = function->start,
        .end = function->end,
    };
    if (file->is_interpreter)
        hc_catalog_mark_interpreter(catalog, like.module);
    object = hc_catalog_object(catalog, &like);
    g_hash_table_insert(file->objects, (void *)function, (void *)object);
    return object;
}

static void add_source_lines(struct hc_catalog *catalog, struct hc_binary *binary, uint64_t address,
                             struct hc_place *place)
{
    struct hc_source_line lines[MOST_INLINED_LINES];
    size_t count = hc_binary_lines(binary, address, lines, MOST_INLINED_LINES);
    if (count == 0)
        return;

    place->line = lines[count - 1].line;
    if (count == 1 && g_strcmp0(lines[0].file, place->object->file) == 0)
        return;
    for (size_t i = count; i-- > 0;)
        place->site =
            hc_catalog_site(catalog, lines[i].function, lines[i].file, lines[i].line, place->site);
}

static struct hc_place find_in_file(struct hc_namer *namer, const struct hc_mapping *mapping,
                                    const struct hc_frame *frame)
{
    struct hc_catalog *catalog = namer->catalog;
    struct file *file = file_of(namer, mapping->binary);
    uint64_t address = frame->address - mapping->bias;
    struct hc_place *place = g_hash_table_lookup(file->places, GSIZE_TO_POINTER(address));
    if (place)
        return *place;

    place = g_new0(struct hc_place, 1);
    place->address = address;
    place->object =
        object_of(catalog, file,
                  hc_binary_function(file->binary, address, address - frame->offset, frame->size));
    add_source_lines(catalog, file->binary, address, place);
    g_hash_table_insert(file->places, GSIZE_TO_POINTER(address), place);
    return *place;
}

static struct hc_place find_registered(struct hc_catalog *catalog,
                                       struct registration *registration,
                                       const struct hc_frame *frame)
{
    if (!registration->object) {
        struct hc_object like = {
            .kind = HC_OBJECT_INTERP,
            .name = registration->name,
            .file = registration->file,
            .line = registration->line,
            .is_script = registration->is_script,
        };

        registration->object = hc_catalog_object(catalog, &like);
    }
    return (struct hc_place){.object = registration->object, .line = frame->offset};
}

static struct hc_place place_called(struct hc_catalog *catalog, const char *name)
{
    return (struct hc_place){.object =
                                 hc_catalog_object(catalog, &(struct hc_object){.name = name})};
}

/* See hc_compiled_frame(). */
static guint64 address_in_compile(const struct hc_object *object, const struct hc_frame *frame)
{
    bool is_known = frame->kind == HC_FRAME_COMPILED && frame->size > 0 &&
                    frame->size <= object->end - object->start;

    return is_known ? object->start + frame->size - 1 : 0;
}

struct hc_place hc_code_map_find(struct hc_code_map *map, const struct hc_frame *frame)
{
    struct hc_catalog *catalog = map->namer->catalog;

    if (frame->kind == HC_FRAME_OUTSIDE)
        return place_called(catalog, HC_NAME_OUTSIDE);
    if (frame->kind == HC_FRAME_COMPILER)
        return place_called(catalog, HC_NAME_COMPILER);
    if (frame->kind == HC_FRAME_COMPILED || frame->kind == HC_FRAME_PYTHON) {
        const struct hc_object *object = frame->kind == HC_FRAME_PYTHON
                                             ? hc_python_codes_find(map->python, frame)
                                             : hc_code_map_compiled(map, frame->address);

        if (object)
            return (struct hc_place){.object = object,
                                     .line = frame->offset,
                                     .address = address_in_compile(object, frame)};
    } else if (frame->kind == HC_FRAME_REGISTERED) {
        struct registration *registration = hc_id_table_get(&map->registrations, frame->address);

        if (registration)
            return find_registered(catalog, registration, frame);
    } else {
        const struct hc_mapping *mapping = hc_mappings_find(map->mappings, frame->module);

        if (mapping)
            return find_in_file(map->namer, mapping, frame);
    }
    return place_called(catalog, "[unknown]");
}

struct stack {
    const struct hc_mapping *mapping; /* of the innermost frame */
    const struct hc_frame *frames;
    size_t depth;
};

/* Asks the binary, so that a frame that is left out adds no object to the profile. */
static const char *name_of_frame(size_t index, const void *context)
{
    const struct stack *stack = context;
    const struct hc_frame *frame = &stack->frames[index];
    if (index >= stack->depth || frame->kind != HC_FRAME_NATIVE ||
        frame->module != stack->frames[0].module)
        return NULL;

    uint64_t address = frame->address - stack->mapping->bias;
    return hc_binary_function(stack->mapping->binary, address, address - frame->offset, frame->size)
        ->name;
}

size_t hc_code_map_hidden_frames(const struct hc_code_map *map,
                                 const struct hc_frame *innermost_first, size_t depth)
{
    if (depth == 0)
        return 0;

    struct stack stack = {hc_mappings_find(map->mappings, innermost_first->module), innermost_first,
                          depth};
    return stack.mapping ? hc_system_call_helpers(name_of_frame, &stack) : 0;
}

void hc_code_map_add_compiled(struct hc_code_map *map, const struct hc_compiled_code_record *record)
{
    if (hc_code_map_compiled(map, record->compile))
        return;

    const struct hc_object *origin = hc_code_map_find(map, &record->object).object;
    struct hc_object like = {
        .kind = HC_OBJECT_JIT,
        .name = origin->name,
        .file = origin->file,
        .line = origin->line,
        .start = record->start,
        .end = record->start + record->size,
        .origin = origin,
    };
    hc_id_table_put(&map->compiled, record->compile, hc_catalog_object(map->namer->catalog, &like));
}

const struct hc_object *hc_code_map_compiled(const struct hc_code_map *map, uint64_t compile)
{
    return hc_id_table_get(&map->compiled, compile);
}

static void keep_object(void *object, void *sweep)
{
    hc_sweep_keep(sweep, HC_OBJECTS, object);
}

static void keep_registered(void *registration, void *sweep)
{
    hc_sweep_keep(sweep, HC_OBJECTS, ((const struct registration *)registration)->object);
}

void hc_code_map_keep(const struct hc_code_map *map, struct hc_sweep *sweep)
{
    hc_id_table_visit(&map->registrations, keep_registered, sweep);
    hc_id_table_visit(&map->compiled, keep_object, sweep);
    hc_python_codes_keep(map->python, sweep);
}

/* Each of the file's objects is in one of its places. */
static void keep_file(const struct file *file, struct hc_sweep *sweep)
{
    GHashTableIter places;

    g_hash_table_iter_init(&places, file->places);
    for (void *value; g_hash_table_iter_next(&places, NULL, &value);) {
        const struct hc_place *place = value;

        hc_sweep_keep(sweep, HC_OBJECTS, place->object);
        hc_sweep_keep(sweep, HC_SITES, place->site);
    }
}

void hc_namer_keep(const struct hc_namer *namer, struct hc_sweep *sweep)
{
    GHashTableIter files;

    g_hash_table_iter_init(&files, namer->files);
    for (void *file; g_hash_table_iter_next(&files, NULL, &file);)
        keep_file(file, sweep);
}
