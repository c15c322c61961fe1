/* heat.h - one ledger over the samples of a whole process tree, for the shares of what is hot. */
#pragma once

#include "base/ledger.h"
#include "model/profile/window.h"

struct hc_heat {
    struct hc_ledger ledger;
    GArray *accounts;         /* by object index */
    GHashTable *provisional;  /* such a node has its own account, which follows its name */
    bool charges_every_frame; /* and not only those that the setting `frames` means */
};

enum { HC_FRAMES_SCRIPT = 2 }; /* as HOTCHARGE_FRAMES_SCRIPT, whose value is promised */

/* Whether these settings charge a stack's Python functions, and not its native ones. */
static inline bool hc_charges_scripts(const double settings[HC_NUMERIC_SETTINGS])
{
    return settings[HC_FRAMES] == HC_FRAMES_SCRIPT;
}

void hc_heat_init(struct hc_heat *heat);
void hc_heat_clear(struct hc_heat *heat);

/* Charges a sample's stack. Compiled code charges its origin. */
void hc_heat_charge(struct hc_heat *heat, const struct hc_catalog *catalog,
                    const struct hc_sample *sample);

/* How many half-lives an array of samples takes. */
double hc_heat_halvings(const GArray *samples, double halflife);

/* Charges samples whose order is not known, as if each were spread evenly through their time. */
void hc_heat_charge_together(struct hc_heat *heat, const struct hc_catalog *catalog,
                             const GArray *samples);

/*
 * Takes the charges of a ledger that saw the samples' order and any reset, and had this `unit`. The
 * objects that it does not list keep their own, as far as those fit.
 */
void hc_heat_adopt(struct hc_heat *heat, const struct hc_catalog *catalog, const GArray *charges,
                   double unit);

/* A new array of struct hc_charge, as of now, for the objects that have any. */
GArray *hc_heat_charges(const struct hc_heat *heat, const struct hc_catalog *catalog);

/* Lets go of the accounts of what a traced sweep does not keep. */
void hc_heat_sweep(struct hc_heat *heat, const struct hc_sweep *sweep);
