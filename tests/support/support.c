#include "support/support.h"

#include <sys/wait.h>

/* Holds results for the life of the test, where a leak checker can see them. */
static void *keep(void *result)
{
    static GSList *kept;

    kept = g_slist_prepend(kept, result);
    return result;
}

static struct outcome run_formatted(const char *format, va_list arguments)
{
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    char *argv[] = {"/bin/sh", "-c", command, NULL};
    char *out = NULL;
    char *err = NULL;
    int status = 0;

    ck_assert(g_spawn_sync(NULL, argv, NULL, 0, NULL, NULL, &out, &err, &status, NULL));
    return (struct outcome){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = keep(out),
        .err = keep(err),
    };
}

struct outcome shell(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    struct outcome outcome = run_formatted(format, arguments);
    va_end(arguments);
    return outcome;
}

json_t *shell_json(const char *format, ...)
{
    va_list arguments;
    json_error_t error;

    va_start(arguments, format);
    struct outcome outcome = run_formatted(format, arguments);
    va_end(arguments);
    ck_assert_msg(outcome.status == 0, "status %d: %.2000s", outcome.status, outcome.err);
    json_t *json = json_loads(outcome.out, 0, &error);
    ck_assert_msg(json, "%s in: %.2000s", error.text, outcome.out);
    return keep(json);
}

double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    ck_assert_msg(json_is_number(value), "no number called %s", key);
    return json_number_value(value);
}

double function_value(const json_t *report, const char *function, const char *key)
{
    const json_t *rows = json_object_get(report, "functions");
    double sum = 0;

    ck_assert(json_is_array(rows));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);

        if (g_strcmp0(json_string_value(json_object_get(row, "name")), function) == 0)
            sum += number_at(row, key);
    }
    return sum;
}
