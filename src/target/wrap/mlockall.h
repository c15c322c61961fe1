/* mlockall.h - keeps our address space out of the host's limit on locked memory. */
#pragma once

/* As mlockall() would go without us. */
int hc_lock_all_memory(int flags);
