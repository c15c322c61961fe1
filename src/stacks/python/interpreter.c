#include "stacks/python/interpreter.h"

#include "base/prefetch.h"
#include "stacks/python/unknown.h"
#include "stacks/unwind/exports.h"

#include <stdatomic.h>

enum { VERSION_3_10 = 0x030a00f0, CANDIDATE_LEVEL = 0xc, LARGEST_OFFSET = 1 << 15 };

/* Returns 0 if the module has no such word. A copy of a module will do for what never changes. */
static uint64_t constant_at(const struct hc_mapped_module *module, uintptr_t address)
{
    return address % sizeof(uint64_t) == 0 && hc_module_segment(module, address)
               ? *(const uint64_t *)address
               : 0;
}

/* Py_Version came with 3.11, and PyIter_Send with 3.10. */
static uint32_t version_of(const struct hc_mapped_module *module)
{
    uintptr_t version = hc_exported_address(module, "Py_Version");

    if (version)
        return constant_at(module, version);
    return hc_exported_address(module, "PyIter_Send") ? VERSION_3_10 : 0;
}

static bool take_offsets_from_table(const struct hc_mapped_module *module, uintptr_t table,
                                    uint16_t offsets[HC_PY_FIELDS])
{
    for (int field = 0; field < HC_PY_TABLE_FIELDS; field++) {
        uint64_t offset = constant_at(module, table + offsets[field]);

        if (offset >= LARGEST_OFFSET)
            return false;
        offsets[field] = offset;
    }
    return true;
}

/* Returns what stands in the way, or 0. */
static enum hc_python_obstacle examine(const struct hc_mapped_module *module, uint32_t version,
                                       struct hc_interpreter *interpreter)
{
    uintptr_t runtime = hc_exported_address(module, "_PyRuntime");
    uintptr_t code_type = hc_exported_address(module, "PyCode_Type");
    const ElfW(Phdr) *segment = hc_module_segment(module, runtime);

    interpreter->minor_version = (int)(version >> 16) - (3 << 8);
    interpreter->runtime = runtime - module->shift;
    interpreter->code_type = code_type - module->shift;
    if (!hc_python_layout_of(interpreter->minor_version, interpreter->offsets))
        return version < VERSION_3_10 ? HC_PYTHON_TOO_OLD : HC_PYTHON_TOO_NEW;
    if ((version >> 4 & 0xf) < CANDIDATE_LEVEL)
        return HC_PYTHON_PRERELEASE;
    if (!runtime || !code_type)
        return HC_PYTHON_OTHER_LAYOUT;
    if (segment) /* a copy of a module lacks its zeroed data */
        interpreter->data =
            (struct hc_range){module->bias - module->shift + segment->p_vaddr, segment->p_memsz};
    if (interpreter->minor_version >= HC_PY_FIRST_WITH_TABLE) {
        if (constant_at(module, runtime + HC_PY_TABLE_FREE_THREADED))
            return HC_PYTHON_FREE_THREADED;
        if (constant_at(module, runtime + HC_PY_TABLE_VERSION) != version ||
            !take_offsets_from_table(module, runtime, interpreter->offsets))
            return HC_PYTHON_OTHER_LAYOUT;
    }

    /* This tells a build with larger objects, as by --with-trace-refs, and most forks. */
    uint64_t code_size = constant_at(module, code_type + HC_PY_TYPE_BASIC_SIZE);
    return code_size == interpreter->offsets[HC_PY_CODE_END] ? 0 : HC_PYTHON_OTHER_LAYOUT;
}

bool hc_interpreter_in_module(const struct hc_mapped_module *module,
                              struct hc_interpreter *interpreter)
{
    /* Not data: a program that links libpython may define a copy of that. */
    uintptr_t function = hc_exported_address(module, "_PyEval_EvalFrameDefault");

    if (!function)
        function = hc_exported_address(module, "PyEval_EvalFrameEx"); /* before 3.6 */
    if (!function)
        return false;
    *interpreter =
        (struct hc_interpreter){.module = module->stamp, .function = function - module->shift};

    uint32_t version = version_of(module);
    enum hc_python_obstacle obstacle = examine(module, version, interpreter);
    interpreter->unknown = obstacle ? hc_python_unknown(version, obstacle) : 0;
    return true;
}

static bool is_interpreter(struct hc_memory *memory, const struct hc_frame *frame,
                           struct hc_interpreter *interpreter)
{
    _Atomic uint32_t *plain = &memory->without_python[frame->module % HC_MODULES_WITHOUT_PYTHON];
    struct hc_mapped_module module;

    if (frame->module == interpreter->module)
        return true;
    if (atomic_load_explicit(plain, memory_order_relaxed) == frame->module ||
        !memory->find_module(memory, frame->address, &module))
        return false;
    if (hc_interpreter_in_module(&module, interpreter))
        return true;
    atomic_store_explicit(plain, frame->module, memory_order_relaxed);
    return false;
}

static bool is_still_loaded(struct hc_memory *memory, const struct hc_interpreter *interpreter)
{
    struct hc_mapped_module module;

    return interpreter->module != HC_NO_MODULE &&
           memory->find_module(memory, interpreter->function, &module) &&
           module.stamp == interpreter->module;
}

HC_HOT bool hc_interpreter_of_stack(struct hc_memory *memory, const struct hc_raw_stack *stack,
                                    struct hc_interpreter *interpreter)
{
    uint32_t last_module = HC_NO_MODULE;

    for (int i = 0; i < stack->depth; i++) {
        const struct hc_frame *frame = &stack->innermost_first[i];

        if (frame->module == last_module || frame->module == HC_NO_MODULE)
            continue;
        if (is_interpreter(memory, frame, interpreter))
            return true;
        last_module = frame->module;
    }
    /* It may lie beyond the cut. */
    return stack->end == HC_STACK_BROKEN && is_still_loaded(memory, interpreter);
}
