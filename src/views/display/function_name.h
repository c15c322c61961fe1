/* function_name.h - takes the brackets out of C++ and Rust names. Results are to be freed. */
#pragma once

/* These two take any bytes. A bare name has neither template arguments nor parameters. */
char *hc_function_name_bare(const char *name);
char *hc_function_name_without_parameters(const char *name);

/* Fits harmless text to `width`: first the template arguments go, then parameters, then the middle.
 */
char *hc_function_name_shorten(const char *name, int width);
