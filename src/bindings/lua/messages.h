/* messages.h - what the module has to say where it cannot raise an error. */
#pragma once

/* Prints one line on stderr, as plain text. */
void hc_lua_say(const char *topic, const char *message);
