#include "bindings/lua/messages.h"

#include <stdio.h>

void hc_lua_say(const char *topic, const char *message)
{
    char line[1024];

    snprintf(line, sizeof line, "%s%s", topic, message);
    for (char *byte = line; *byte; byte++)
        if ((unsigned char)*byte < ' ' || *byte == '\x7f')
            *byte = '?';
    fprintf(stderr, "hotcharge: %s\n", line);
}
