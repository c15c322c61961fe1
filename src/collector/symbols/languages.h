/*
 * languages.h - names the symbols of every compiler that we know.
 *
 * Those of Ada, OCaml, Haskell, Objective-C and gccgo could be C's too, so each is decoded only if
 * another symbol of its binary shows that its unit, class or function is in that language.
 */
#pragma once

struct hc_languages;

struct hc_languages *hc_languages_new(void);
void hc_languages_free(struct hc_languages *languages);

/* To be given each symbol of a binary, also those of data, files and imports. */
void hc_languages_notice(struct hc_languages *languages, const char *symbol);

/* As hc_display_name(). With NULL, decodes only the symbols that speak for themselves. */
char *hc_languages_name(struct hc_languages *languages, const char *symbol);

/* For a name that is known to be Ada's, as DWARF gives it. The caller frees the result. */
char *hc_ada_name(const char *encoded);
