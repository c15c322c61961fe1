/* warm.h - hands `hotcharge run`'s warm start on to the command. */
#pragma once

/*
 * Sets the variable for `path`. A log is distilled here: once for the whole tree, and before this
 * run can overwrite it. Returns the list that was made of it, to be removed and freed; or NULL.
 */
char *hc_warm_pass_on(const char *path);
