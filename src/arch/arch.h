/*
 * arch.h - all that depends on the processor. Registers go by libunwind's numbers.
 *
 * The header for each processor defines:
 *   HC_STACK_POINTER, HC_PROGRAM_COUNTER
 *   HC_FRAME_POINTER, HC_SPARE_REGISTER   the two others that a walk follows from frame to frame
 *   HC_RED_ZONE                           bytes that may be in use below the stack pointer
 *   HC_UNWIND_COLUMNS                     how many registers libunwind keeps in a table row
 *   hc_context_register(context, number)  a general register of an interrupted thread
 *   hc_plain_address(address)             a return address without its signature
 *   hc_relocation_stores_address(type)    whether that type is a symbol's address plus an addend
 *   hc_coroutine_return(context)          where a context fresh from makecontext() will return to
 *   hc_words_pushed(code)                 words pushed since the call, if plain from `code`, or -1
 *   hc_direct_callee(call, its_end)       where a direct call goes; 0 for any other instruction
 *   HC_CODE_BYTES                         how much code those two are given
 *   hc_follows_indirect_call(end)         whether the code before `end` calls through a pointer
 *   hc_sets_frame_pointer(code, size)     whether that code anywhere does
 */
#pragma once

#include <libunwind.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#if defined(__x86_64__)
#include "arch/x86_64.h"
#else
#error "hotcharge has no port to this processor"
#endif

/* Calls function(argument) on the stack that ends at `top`, which is aligned to 16 bytes. */
void hc_call_on_stack(void *argument, void (*function)(void *), void *top);
