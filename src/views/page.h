/* page.h - what the views of a profile share: a headline, notes, and how figures are written. */
#pragma once

#include "display/json.h"
#include "display/table.h"
#include "display/text.h"
#include "profile/tally.h"
#include "views/summary.h"

/* clang-format off */
#define HC_FUNCTION_COLUMN(title) {title, hc_text_shorten_name, .weight = 3, .least_width = 24}
#define HC_MODULE_COLUMN {"module", hc_text_shorten, .weight = 1, .least_width = 12, .drop_order = 1}
/* clang-format on */

struct hc_page {
    const struct hc_profile *profile;
    struct hc_summary summary;
    struct hc_terminal terminal;
    FILE *stream;
    GString *out;
};

/* Starts a view with the run's headline. Ending it adds the notes, and prints it all. */
struct hc_page hc_page_begin(const struct hc_profile *profile, FILE *stream);
void hc_page_end(struct hc_page *page);

/* Adds a paragraph, made harmless, after a label in the given style. */
__attribute__((format(printf, 4, 5))) void hc_page_say(struct hc_page *page, enum hc_style style,
                                                       const char *label, const char *format, ...);

/* Names the function that a view is about, with its shares. */
void hc_page_say_function(struct hc_page *page, const char *label, const char *name,
                          struct hc_tally tally);

/* Says what the `count` rows that were left out come to, if there are any. */
void hc_page_say_rest(struct hc_page *page, struct hc_weight weight, guint count, const char *one,
                      const char *many);

/* Adds a row for the time that no sample saw, if there is any. */
void hc_page_add_unseen(const struct hc_page *page, struct hc_table *table, int share_column,
                        int name_column);

/* Adds the table and frees it. */
void hc_page_take_table(struct hc_page *page, struct hc_table *table);

static inline const char *hc_function_suffix(const struct hc_object *object)
{
    return object->origin ? " [compiled]" : "";
}

/* These fill a cell of a table's last row. Heat is a share that is coloured when it is large. */
void hc_cell_heat(struct hc_table *table, int column, double fraction);
void hc_cell_share(struct hc_table *table, int column, double fraction);
void hc_cell_function(struct hc_table *table, int column, const struct hc_object *object);
void hc_cell_module(struct hc_table *table, int column, const struct hc_object *object);

/* A new JSON object with the run's figures and warnings, for a view to add its own keys to. */
json_t *hc_page_json(const struct hc_profile *profile, const struct hc_summary *summary);

/* A new JSON array, from one of struct hc_warning. */
json_t *hc_page_warnings_json(const GArray *warnings);

void hc_page_put_identity(json_t *entry, const struct hc_object *object);
void hc_page_put_weight(json_t *object, struct hc_weight weight);
void hc_page_put_tally(json_t *entry, const struct hc_summary *summary, struct hc_tally tally);
