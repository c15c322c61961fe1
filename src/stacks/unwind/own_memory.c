#include "stacks/unwind/own_memory.h"

#include "base/pages.h"
#include "stacks/arch/arch.h"
#include "stacks/unwind/file_sections.h"
#include "stacks/unwind/rule_cache.h"

HC_LARGE static struct hc_rule_cache rules;

static bool find_module(struct hc_memory *memory, uintptr_t address,
                        struct hc_mapped_module *module)
{
    (void)memory;
    return hc_module_find(address, module);
}

struct hc_memory hc_own_memory = {.find_module = find_module, .rules = &rules};

void hc_own_memory_init(void)
{
    uintptr_t unused_stack[32];
    ucontext_t coroutine = {.uc_stack = {.ss_sp = unused_stack, .ss_size = sizeof unused_stack}};
    struct hc_mapped_module libc;

    makecontext(&coroutine, hc_modules_init, 0);
    hc_own_memory.coroutine_return = hc_coroutine_return(&coroutine);
    hc_modules_init();
    hc_file_sections_map();
    if (hc_module_find(hc_own_memory.coroutine_return, &libc))
        hc_own_memory.lasting_stamp = libc.stamp;
}
