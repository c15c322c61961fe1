/* warm_file.h - gets the text of a warm list: from its file, or from the program, given a log. */
#pragma once

/* Sets `text`, to be freed, and returns 0; or says why not, and returns an errno value. */
int hc_warm_file_read(const char *path, char **text);

/* Copies the log that this run is about to overwrite. Reading that file then reads the copy. */
void hc_warm_file_keep(const char *path);
