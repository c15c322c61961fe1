/* code.c - any bytes, as machine code: for the dry run that infers rules, and for disassembly. */
#include "fuzz/fuzz.h"
#include "stacks/unwind/dry_run.h"
#include "stacks/unwind/infer.h"
#include "views/assembly/decoder.h"

FUZZ_TARGET(dry_run)
{
    ElfW(Phdr) segment = {
        .p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_filesz = input.size, .p_memsz = input.size};
    struct hc_mapped_module module = {.stamp = 2,
                                      .segment_count = 1,
                                      .bias = (uintptr_t)input.bytes,
                                      .name = "",
                                      .segments = &segment,
                                      .sections = &(struct hc_file_sections){0}};

    for (size_t at = 0; at < input.size; at += 1 + input.size / 8) {
        struct hc_question question = {module.bias + at, at % 2, (int)at % HC_GENERAL_REGISTERS};
        struct hc_dry_run run = {&module, module.bias, module.bias + input.size,
                                 .guesses_jumps = at % 2, .goal = question.address};

        hc_dry_run(&run);
        hc_infer_rule(&module, question, &(struct hc_rule){0});
        hc_is_planted_return(&module, question.address);
    }
}

FUZZ_TARGET(disassembly)
{
    struct hc_decoder *decoder = hc_decoder_new(input.size % 2 ? EM_X86_64 : EM_AARCH64, NULL);

    for (size_t at = 0; at < input.size;) {
        struct hc_decoded decoded = hc_decoder_read(decoder, input.bytes + at, input.size - at, at);

        g_assert(decoded.size > 0 && decoded.size <= input.size - at);
        at += decoded.size;
        g_free(decoded.text);
    }
    hc_decoder_free(decoder);
}
