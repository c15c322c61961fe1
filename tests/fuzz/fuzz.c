#include "fuzz/fuzz.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <jansson.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static target_fn *chosen;

void offer_target(const char *name, target_fn *target)
{
    if (g_strcmp0(getenv("FUZZ_TARGET"), name) == 0)
        chosen = target;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!chosen)
        g_error("FUZZ_TARGET names no target");
    chosen((struct input){bytes, size});
    return 0;
}

void take_bytes(struct input *input, void *bytes, size_t size)
{
    size_t taken = MIN(size, input->size);

    memset(mempcpy(bytes, input->bytes, taken), 0, size - taken);
    input->bytes += taken;
    input->size -= taken;
}

uint64_t take_number(struct input *input, size_t size)
{
    uint64_t number = 0;

    take_bytes(input, &number, size);
    return number;
}

char *text_of(struct input input)
{
    g_autofree char *padded = g_strndup((const char *)input.bytes, input.size);

    return g_strdup(padded); /* so that a read past the first NUL is seen */
}

const char *file_of(struct input input)
{
    static int file;
    static char *path;

    if (!path) {
        file = memfd_create("input", 0);
        path = g_strdup_printf("/proc/self/fd/%d", file);
    }
    if (ftruncate(file, 0) < 0 || pwrite(file, input.bytes, input.size, 0) != (ssize_t)input.size)
        g_error("cannot write the input");
    return path;
}

FILE *open_output(struct output *output)
{
    output->stream = open_memstream(&output->text, &output->size);
    return output->stream;
}

void check_output(struct output *output, enum output_kind kind)
{
    fclose(output->stream);
    if (kind != ANY_BYTES) {
        g_assert(g_utf8_validate_len(output->text, output->size, NULL));
        for (size_t i = 0; i < output->size; i++)
            g_assert((guchar)output->text[i] >= ' ' || output->text[i] == '\n' ||
                     (kind == TABBED_TEXT && output->text[i] == '\t'));
    }
    if (kind == JSON) {
        json_t *json = json_loadb(output->text, output->size, 0, NULL);

        g_assert(json);
        json_decref(json);
    }
    free(output->text);
}
