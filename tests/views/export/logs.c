#include "views/export/logs.h"

void add_callee_of_main(struct hc_profile *profile, const char *name, struct hc_weight weight)
{
    const struct hc_node *caller = known_call(profile, NULL, known_object(profile, "main"), 0);

    known_row(profile, known_call(profile, caller, known_object(profile, name), 0), weight);
}
