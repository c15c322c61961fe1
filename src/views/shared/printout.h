/* printout.h - a view as text: the run's headline, paragraphs and tables, then the notes. */
#pragma once

#include "model/profile/tally.h"
#include "views/display/table.h"
#include "views/shared/summary.h"

struct hc_printout {
    const struct hc_profile *profile;
    struct hc_summary summary;
    struct hc_terminal terminal;
    FILE *stream;
    GString *out;
    bool explains_idling;  /* so the note that the run was idle is left out */
    bool needs_no_samples; /* so notes on what they missed are left out */
};

/* Starts a view with the run's headline. Ending it adds the notes, and prints it all. */
struct hc_printout hc_printout_begin(const struct hc_profile *profile, FILE *stream);
void hc_printout_end(struct hc_printout *printout);

/* Adds a paragraph, made harmless, after a label in the given style. */
__attribute__((format(printf, 4, 5))) void hc_printout_say(struct hc_printout *printout,
                                                           enum hc_style style, const char *label,
                                                           const char *format, ...);

/* Names the function that a view is about, with its shares. */
void hc_printout_say_function(struct hc_printout *printout, const char *label, const char *name,
                              struct hc_tally tally);

/* Says what the `count` rows that were left out come to, if there are any. */
void hc_printout_say_rest(struct hc_printout *printout, double fraction, guint count,
                          const char *one, const char *many);

/* Adds a row for the time that no sample saw, if there is any. */
void hc_printout_add_unseen(const struct hc_printout *printout, struct hc_table *table,
                            int share_column, int name_column);

/* Adds the table and frees it. */
void hc_printout_take_table(struct hc_printout *printout, struct hc_table *table);
