/* attributes.h - what a DWARF entry says, or inherits from its declaration or original. */
#pragma once

#include <elfutils/libdw.h>
#include <limits.h>
#include <stdbool.h>

/* NULL if there is none. */
static inline const char *hc_text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* 0 if there is none. */
static inline int hc_number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    bool is_known = dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) == 0;
    return is_known && number <= INT_MAX ? (int)number : 0;
}
