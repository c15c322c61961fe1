#include "model/profile/sample_addresses.h"

void hc_arg_sample_addresses(struct hc_emitter *emitter, const struct hc_sample *samples,
                             guint count)
{
    guint64 start = samples->node->object->start;
    bool has_any = false;

    for (guint i = 0; i < count; i++)
        has_any |= samples[i].address != 0;
    if (!has_any)
        return;
    hc_arg_key(emitter, "at");
    hc_arg_text(emitter, "");
    for (guint i = 0; i < count; i++) {
        guint64 address = samples[i].address;

        if (i > 0)
            g_string_append_c(emitter->text, ' ');
        if (!address)
            g_string_append_c(emitter->text, '?');
        else if (address < start)
            hc_arg_extend(emitter, '-', start - address);
        else
            hc_arg_append_number(emitter, address - start);
    }
}

bool hc_sample_addresses_next(const char **list, guint64 object_start, guint64 *address)
{
    const char *rest = *list;

    *address = 0;
    if (*rest == '?') {
        rest++;
    } else {
        bool is_negative = *rest == '-';
        const char *digits = rest += is_negative;
        guint64 offset = 0;

        for (; g_ascii_isdigit(*rest); rest++)
            if (!g_uint64_checked_mul(&offset, offset, 10) ||
                !g_uint64_checked_add(&offset, offset, *rest - '0'))
                return false;
        if (rest == digits)
            return false;
        *address = is_negative ? object_start - offset : object_start + offset;
    }
    if (*rest && *rest != ' ')
        return false;
    *list = rest + (*rest == ' ');
    return true;
}
