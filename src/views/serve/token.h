/* token.h - the secret that a request must have. Free one with g_free(). */
#pragma once

#include <glib.h>
#include <stdbool.h>

char *hc_token_random(GError **error);

/* The file's one word, less a byte order mark and the white space around it. */
char *hc_token_read(const char *path, GError **error);

/*
 * What a request asks for, if its path starts with /TOKEN or its `authorization` header, which may
 * be NULL, bears the token. Otherwise NULL, in a time that does not tell how near a guess was.
 */
const char *hc_token_admit(const char *token, const char *path, const char *authorization);
