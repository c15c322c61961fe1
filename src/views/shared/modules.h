/* modules.h - tells programs from libraries, by their names. */
#pragma once

#include "model/profile/profile.h"

/* Where ".so" or ".so.VERSION" starts in a library's name; or NULL. */
const char *hc_library_suffix(const struct hc_module *module);

/* Neither a library nor such as "[vdso]". */
bool hc_is_program(const struct hc_module *module);

/* The end of a Python function's path: from its package on, or else its folder and file. */
const char *hc_script_file(const struct hc_object *script);
