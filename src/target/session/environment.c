#include "target/session/environment.h"

#include "base/pages.h"
#include "common/channel_handle.h"
#include "common/glibc_only.h"
#include "common/setting_text.h"
#include "target/clock/clock.h"
#include "target/common/messages.h"
#include "target/common/waiting.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char **copy;

/* An empty variable counts as unset. A setuid host must not be told where to write. */
static const char *variable(const char *name)
{
    const char *value = name ? secure_getenv(name) : NULL;

    return value && *value ? value : NULL;
}

/* Returns where the library is named in LD_PRELOAD, or NULL. */
static const char *find_in_preload_list(const char *library)
{
    const char *name = basename(library);
    size_t name_length = strlen(name);

    for (const char *entry = variable("LD_PRELOAD"); entry && *entry;) {
        size_t length = strcspn(entry, ": ");
        const char *slash = memrchr(entry, '/', length);
        const char *file = slash ? slash + 1 : entry;

        if (file + name_length == entry + length && memcmp(file, name, name_length) == 0)
            return entry;
        entry += length + strspn(entry + length, ": ");
    }
    return NULL;
}

/* So that a descendant that is linked with musl can start. `entry` lies in LD_PRELOAD's value. */
static void preload_for_glibc_only(const char *entry)
{
    const char *assignment = variable("LD_PRELOAD") - strlen("LD_PRELOAD=");
    size_t size = strlen(assignment) + sizeof HC_GLIBC_ONLY;
    char *text = entry[0] == '/' && entry[1] != '$' ? hc_map(size) : NULL;

    if (!text)
        return;
    snprintf(text, size, HC_GLIBC_ONLY "%.*s", (int)strcspn(entry, ": "), entry);
    if (!hc_loader_finds(text))
        return;
    snprintf(text, size, "%.*s" HC_GLIBC_ONLY "%s", (int)(entry - assignment), assignment, entry);
    for (char **slot = environ; *slot; slot++)
        if (*slot == assignment)
            *slot = text;
}

static void read_settings(bool speaks)
{
    char message[256];
    double value = 0;

    hc_own_ledger_lock();
    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++) {
        const char *text = variable(hc_settings[id].variable);

        if (!text)
            continue;
        if (hc_setting_parse(id, text, &value, message, sizeof message)) {
            hc_own_ledger_set(id, value);
            if (id == HC_HZ)
                hc_clocks_allow_perf();
        } else if (speaks) {
            hc_say("%s: %s; keeping the default", hc_settings[id].variable, message);
        }
    }
    hc_own_ledger_unlock();
}

struct hc_environment hc_environment_read(void)
{
    struct hc_environment environment = {.channel = variable(HC_CHANNEL_VARIABLE), .library = ""};
    Dl_info ourselves;

    if (dladdr(&copy, &ourselves))
        environment.library = ourselves.dli_fname;

    const char *preload_entry = find_in_preload_list(environment.library);
    environment.is_preloaded = preload_entry;
    if (preload_entry && !environment.channel)
        preload_for_glibc_only(preload_entry);
    /* In a tree, only the first process speaks. */
    read_settings(!environment.channel);

    bool asks_for_report = environment.is_preloaded || variable(hc_settings[HC_REPORT].variable) ||
                           variable(hc_settings[HC_TOP].variable);
    environment.log = variable(hc_settings[HC_JITLOG].variable);
    environment.warm = variable(hc_settings[HC_WARM_START].variable);
    environment.wants_output =
        environment.log || (asks_for_report && hc_own_ledger_setting(HC_TOP) > 0);
    return environment;
}

/* Returns the place of the copy's closing NULL. */
static char **copy_all_but(const char *prefix)
{
    char **next = copy;

    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, prefix, strlen(prefix)) != 0)
            *next++ = *entry;
    *next = NULL;
    return next;
}

char **hc_environment_without_preload(void)
{
    size_t count = 0;

    while (environ && environ[count])
        count++;
    copy = hc_map((count + 2) * sizeof *copy);
    if (copy)
        copy_all_but("LD_PRELOAD=");
    return copy;
}

/* Not setenv(): bash has its own, which would keep the variable from its children. */
void hc_environment_publish_channel(const char *address)
{
    static char entry[sizeof HC_CHANNEL_VARIABLE + HC_CHANNEL_ADDRESS_BYTES + 1];

    if (!copy && !hc_environment_without_preload())
        return;

    char **end = copy_all_but(HC_CHANNEL_VARIABLE "=");

    snprintf(entry, sizeof entry, HC_CHANNEL_VARIABLE "=%s", address);
    end[0] = entry;
    end[1] = NULL;
    environ = copy;
}
