/*
 * arch.h - all that depends on the processor. Registers go by libunwind's numbers.
 *
 * The header for each processor defines:
 *   HC_STACK_POINTER, HC_PROGRAM_COUNTER
 *   HC_FRAME_POINTER, HC_SPARE_REGISTER   the two others that a walk follows from frame to frame
 *   HC_LINK_REGISTER                      where a call leaves its return address, or -1
 *   HC_HAS_DECODER                        whether instruction.h knows its instructions
 *   HC_HAS_SIGNED_RETURNS                 whether unwind data may say that an address is signed
 *   HC_TLS_IS_ABOVE_THREAD                whether thread-local data lies above pthread_self()
 *   HC_PLAIN_WORDS                        how far below its CFA a usual frame saves registers
 *   HC_UNWIND_COLUMNS                     how many registers libunwind keeps in a table row
 *   HC_LARGEST_PAGE                       in bytes, of any kernel for this processor
 *   HC_SIGNAL_CONTEXT_OFFSET              from a returned handler's stack pointer to its context
 *   HC_CALL_ON_STACK                      the instructions of hc_call_on_stack()
 *   hc_context_register(context, number)  a general register of an interrupted thread
 *   HC_PERF_REGISTERS                     the mask that asks a perf event for the general ones
 *   hc_context_from_perf(context, words)  puts those in a context, and sets nothing else
 *   hc_context_set_frame(context, ...)    sets the three that say where its frame is
 *   hc_plain_address(address)             a return address without its signature
 *   hc_relocation_stores_address(type)    whether that type is a symbol's address plus an addend
 *   hc_coroutine_return(context)          where a context fresh from makecontext() will return to
 *
 * For code with no unwind data, each given HC_CODE_BYTES of it:
 *   hc_words_pushed(code)                 words pushed since the call, if plain from `code`, or -1
 *   hc_direct_callee(call, its_end)       where a direct call goes; 0 for any other instruction
 * given twice as much:
 *   hc_follows_indirect_call(end)         whether the code before `end` calls through a pointer
 *   hc_is_signal_return(code)             whether signal handlers return to it
 * and given a whole function:
 *   hc_sets_frame_pointer(code, size)
 *
 * For a signal that came upon a system call:
 *   hc_context_repeats_call(context, call)    whether it is about to be made, most likely again
 *   hc_context_interrupt_call(context)        makes such a call fail with EINTR instead
 *   hc_context_call_was_interrupted(context)  whether one has just failed so
 */
#pragma once

struct hc_system_call {
    long number;
    long arguments[4];
};

#if defined(__x86_64__)
#include "stacks/arch/x86_64.h"
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#include "stacks/arch/aarch64.h"
#else
#error "hotcharge has no port to this processor"
#endif

enum { HC_HAS_LINK_REGISTER = HC_LINK_REGISTER >= 0 };

/* Calls function(argument) on the stack that ends at `top`, which is aligned to 16 bytes. */
void hc_call_on_stack(void *argument, void (*function)(void *), void *top);
