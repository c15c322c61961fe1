/* descriptors.h - keeps the profiler's descriptors apart from those of the program it watches. */
#pragma once

#include <sys/types.h>

/* Fills any closed one of 0, 1 and 2 until the next exec, so that no file of ours lands there. */
void hc_reserve_standard_descriptors(void);

/* Lets go of all that was inherited but stderr. Our own are known by their close-on-exec flag. */
void hc_drop_inherited_descriptors(void);

/* Opens /dev/null as `fd`, or failing that closes it. */
void hc_point_at_null(int fd);

/* The number that a path such as "-", /dev/stdout or /dev/fd/5 stands for, or -1. */
int hc_descriptor_named_by(const char *path);

/* A copy, for writing, of a descriptor that `owner` inherited; or -1, with errno set. */
int hc_borrow_descriptor(pid_t owner, int number);

/* Returns -1 where the kernel has no pidfds, as well as for a process that is gone. */
int hc_open_pidfd(pid_t pid);

/* As fork(), and each process gets its own end of a socket. */
pid_t hc_fork_with_socket(int *socket);
