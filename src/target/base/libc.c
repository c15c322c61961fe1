#include "target/base/libc.h"

struct hc_libc hc_libc;
