/* go_programs.h - Go starts its threads and handles signals without libc, unless it uses cgo. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

/* It is no use to set CGO_ENABLED alone: a program that imports no C is linked as before. */
#define HC_GO_ADVICE "add import _ \"runtime/cgo\", and link it dynamically with CGO_ENABLED=1"

bool hc_is_go_program(Elf *elf);

/* For a Go program: whether it leaves the starting of threads to a shared library. */
bool hc_go_program_uses_libc(Elf *elf);
