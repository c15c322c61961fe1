/* function_list.h - the functions that a page names. Each is known by its place in the list. */
#pragma once

#include "model/profile/profile.h"

#include <jansson.h>

/* Place 0 is "all", the function of the empty stack. */
struct hc_function_list {
    json_t *all;
    guint *function_of;    /* as hc_functions_by_object() gives */
    GHashTable *places;    /* by the index of a function's first object */
    GHashTable *stand_ins; /* their places, by kind and name */
};

struct hc_function_list hc_function_list_new(void);
void hc_function_list_clear(struct hc_function_list *list);

/* Call it first, and whenever the catalog has gained objects. */
void hc_function_list_update(struct hc_function_list *list, const struct hc_profile *profile);

/* The place of an object's function. Finding gives 0 for one that has not been added. */
guint hc_function_list_add(struct hc_function_list *list, const struct hc_object *object);
guint hc_function_list_find(const struct hc_function_list *list, const struct hc_object *object);

/* The place of a box that is no function, such as a program. */
guint hc_function_list_add_stand_in(struct hc_function_list *list, const char *name,
                                    const char *kind);
