/* workloads.h - the programs that the VM can run. Each is deterministic and prints its answer. */
#pragma once

#include "bytecode.h"

/* `scale` multiplies the work. Returns NULL for an unknown name. */
GPtrArray *workload_new(const char *name, double scale);
