/* plugin.c - what the soak loads and unloads. */
#include "support/target.h"

BURNER(in_plugin)
