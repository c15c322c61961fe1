/*
 * generator.c - a JIT in miniature, with one piece of code. It takes its arguments in turn:
 *
 *     run MS      spend that much CPU time in the code
 *     add TEXT    append to the perf map; an @ stands for the code's start and size
 *     dump TEXT   the same, in place of what the map held
 *     fork        carry on in a child
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#if defined(__x86_64__)
/* dec %rdi; jnz back; ret */
static const unsigned char count_down[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
#else
/* subs x0, x0, 1; b.ne back; ret */
static const unsigned count_down[] = {0xf1000400, 0x54ffffe1, 0xd65f03c0};
#endif

/* Reads the clock seldom, so that nearly every sample falls in the code. */
static void run(void *code, long milliseconds)
{
    for (clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000); clock() < end;)
        ((void (*)(long))code)(20000000);
}

static void write_map(const char *mode, const char *text, void *code)
{
    char path[64];

    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, mode);
    for (; *text; text++) {
        if (*text == '@')
            fprintf(map, "%p %zx", code, sizeof count_down);
        else
            fputc(*text, map);
    }
    fclose(map);
}

int main(int argc, char **argv)
{
    /* The same place in every run, so that a test can write a map beforehand. */
    char *code = mmap((void *)0x20000000, sizeof count_down, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (code == MAP_FAILED)
        return 1;
    memcpy(code, count_down, sizeof count_down);
    __builtin___clear_cache(code, code + sizeof count_down);

    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "run") == 0)
            run(code, strtol(argv[++i], NULL, 10));
        else if (strcmp(argv[i], "add") == 0)
            write_map("a", argv[++i], code);
        else if (strcmp(argv[i], "dump") == 0)
            write_map("w", argv[++i], code);
        else if (fork() > 0)
            return wait(NULL) < 0;
    }
    return 0;
}
