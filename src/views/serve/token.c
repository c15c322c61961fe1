#include "views/serve/token.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BEARER "Bearer "

enum { MOST_FILE_BYTES = 1024 };

char *hc_token_random(GError **error)
{
    uint64_t bits[2];

    if (getentropy(bits, sizeof bits) == 0)
        return g_strdup_printf("%016" PRIx64 "%016" PRIx64, bits[0], bits[1]);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot make a random token: %s",
                g_strerror(errno));
    return NULL;
}

static char *refuse(const char *path, const char *reason, GError **error)
{
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot take a token from %s: %s", path,
                reason);
    return NULL;
}

static bool is_one_word(const char *text)
{
    while (g_ascii_isgraph(*text))
        text++;
    return !*text;
}

char *hc_token_read(const char *path, GError **error)
{
    char text[MOST_FILE_BYTES + 2] = "";
    FILE *file = fopen(path, "re");

    if (!file)
        return refuse(path, g_strerror(errno), error);

    size_t size = fread(text, 1, MOST_FILE_BYTES + 1, file);
    int failure = ferror(file) ? errno : 0;
    fclose(file);
    if (failure)
        return refuse(path, g_strerror(failure), error);
    if (size > MOST_FILE_BYTES)
        return refuse(path, "it is longer than the limit of 1024 bytes", error);

    bool has_zero_byte = strlen(text) < size;
    char *token =
        g_strstrip(g_str_has_prefix(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text);
    if (has_zero_byte || !is_one_word(token))
        return refuse(path, "it must hold one word of ASCII letters, digits or punctuation", error);
    if (!*token)
        return refuse(path, "it is empty", error);
    return g_strdup(token);
}

/* What follows the token at the start of `text`, or NULL. */
static const char *after_token(const char *token, const char *text)
{
    volatile char difference = 0; /* so that the compiler cannot stop at the first */

    for (; *token; token++) {
        difference |= (char)(*token ^ *text);
        text += *text != '\0';
    }
    return difference ? NULL : text;
}

static bool bears_token(const char *token, const char *authorization)
{
    if (!authorization || g_ascii_strncasecmp(authorization, BEARER, strlen(BEARER)) != 0)
        return false;

    g_autofree char *borne = g_strstrip(g_strdup(authorization + strlen(BEARER)));
    const char *rest = after_token(token, borne);
    return rest && !*rest;
}

const char *hc_token_admit(const char *token, const char *path, const char *authorization)
{
    const char *rest = *path == '/' ? after_token(token, path + 1) : NULL;

    if (rest && (*rest == '/' || !*rest))
        return rest;
    return bears_token(token, authorization) ? path : NULL;
}
