/* forks.h - keeps the ledger in order across a fork, and sets the library up again in the child. */
#pragma once

/*
 * An allocator such as jemalloc registers its fork handlers when first used. They must precede
 * ours, which may allocate in the child.
 */
void hc_wake_allocator(void);

void hc_follow_forks(void);
