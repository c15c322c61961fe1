#include "views/assembly/same_binary.h"

#include "collector/symbols/elf_file.h"
#include "views/shared/names.h"

#include <errno.h>
#include <unistd.h>

#define REMEDY "give --binary the file that ran, or profile again"

static GByteArray *bytes_of_hex(const char *hex)
{
    GByteArray *bytes = g_byte_array_new();

    for (; g_ascii_isxdigit(hex[0]) && g_ascii_isxdigit(hex[1]); hex += 2) {
        guint8 byte = g_ascii_xdigit_value(hex[0]) * 16 + g_ascii_xdigit_value(hex[1]);

        g_byte_array_append(bytes, &byte, 1);
    }
    return bytes;
}

static bool is_same(struct hc_binary *binary, const struct hc_module *module)
{
    if (!hc_binary_file(binary))
        return false;
    if (*module->build_id)
        return g_strcmp0(hc_binary_build_id(binary), module->build_id) == 0;
    return module->code_crc && hc_binary_code_crc(binary) == module->code_crc;
}

static char *why_not(const struct hc_module *module, const char *path)
{
    const char *verdict =
        g_str_equal(path, module->path) ? "has changed since the run" : "is not the file that ran";

    if (g_str_equal(path, "[vdso]"))
        return g_strdup("[vdso] is part of the kernel, and the run was under another");
    if (!*module->build_id && !module->code_crc)
        return g_strdup_printf("%s cannot be checked: it has no build id, and could not be read "
                               "during the run",
                               module->path);
    if (access(path, R_OK) != 0)
        return g_strdup_printf("cannot read %s (%s); " REMEDY, path, g_strerror(errno));

    struct hc_elf_file *file = hc_elf_file_open(path, NULL);
    char *why;
    if (!file)
        why = g_strdup_printf("%s is no program or library; " REMEDY, path);
    else if (*module->build_id)
        why = g_strdup_printf("%s %s: its build id is %s, not %s; " REMEDY, path, verdict,
                              file->build_id ?: "missing", module->build_id);
    else
        why = g_strdup_printf("%s %s: its machine code differs; " REMEDY, path, verdict);
    hc_elf_file_free(file);
    return why;
}

struct hc_binary *hc_same_binary(struct hc_symbols *symbols, const struct hc_module *module,
                                 const char *path, GError **error)
{
    g_autoptr(GByteArray) build_id = bytes_of_hex(module->build_id);
    struct hc_loaded_module wanted = {
        .path = path ?: module->path, .build_id = build_id->data, .build_id_size = build_id->len};
    struct hc_binary *binary = hc_symbols_capture(symbols, &wanted);

    if (is_same(binary, module))
        return binary;

    g_autofree char *why = why_not(module, wanted.path);
    g_set_error_literal(error, HC_VIEW_ERROR, 0, why);
    return NULL;
}
