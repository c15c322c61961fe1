/* lone_module.c - a libdwfl session of one module. */
#include "collector/symbols/lone_module.h"

static int lend_elf(Dwfl_Module *module G_GNUC_UNUSED, void **userdata,
                    const char *name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
                    char **path G_GNUC_UNUSED, Elf **elf)
{
    /* An object file is no loaded module, and would need a callback to place its sections. */
    GElf_Ehdr header;
    if (gelf_getehdr(*userdata, &header) && header.e_type != ET_REL)
        *elf = elf_begin(-1, ELF_C_READ, *userdata);
    return -1;
}

static int find_nothing(Dwfl_Module *module G_GNUC_UNUSED, void **userdata G_GNUC_UNUSED,
                        const char *name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
                        const char *path G_GNUC_UNUSED, const char *link G_GNUC_UNUSED,
                        GElf_Word checksum G_GNUC_UNUSED, char **found G_GNUC_UNUSED)
{
    return -1;
}

hc_lone_module hc_lone_module_new(Elf *elf, uint64_t load_address)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = lend_elf, .find_debuginfo = find_nothing};

    hc_lone_module lone = {.session = dwfl_begin(&callbacks)};
    if (lone.session)
        lone.module = dwfl_report_module(lone.session, "", load_address, load_address + 1);
    void **userdata;
    if (dwfl_module_info(lone.module, &userdata, NULL, NULL, NULL, NULL, NULL, NULL))
        *userdata = elf;
    return lone;
}

void hc_lone_module_end(hc_lone_module *lone)
{
    dwfl_end(lone->session);
}
