/*
 * demo.c - the program that demo.jitlog.gz is a run of. The log holds this file's fingerprint.
 *
 * The parent is native code in two threads. Its child is a VM, which has guest frames and
 * compiles. Each function's CPU time is in its call.
 */
#include "hotcharge.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline, used))
#define INLINE __attribute__((always_inline)) static inline

static volatile long sink;

static long thread_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

INLINE void spin(long ms)
{
    for (long end = thread_ms() + ms; thread_ms() < end;)
        for (int i = 0; i < 2000000; i++)
            sink = i;
}

KEEP static void parse(void)
{
    spin(400);
}

KEEP static void *compress(void *unused)
{
    prctl(PR_SET_NAME, "worker");
    spin(200);
    return unused;
}

KEEP static void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    else
        spin(20);
    sink = depth;
}

/* It makes no call, so a copy of it runs anywhere. */
__attribute__((section("copied"))) KEEP static void count_down(long steps)
{
    while (steps--)
        __asm__ volatile("");
}

extern const char __start_copied[], __stop_copied[];

static void compile_and_run(hotcharge_code code)
{
    size_t size = __stop_copied - __start_copied;
    char *memory =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *better = memory + 2048;
    hotcharge_compile first = 0;
    hotcharge_compile second = 0;

    memcpy(memory, __start_copied, size);
    memcpy(better, __start_copied, size);
    hotcharge_compile_begin(code, &first);
    hotcharge_compile_done(first, memory, size);
    hotcharge_compile_begin(code, &second);
    hotcharge_compile_replace(second, better, size, first);
    hotcharge_compile_free(first);
    for (long end = thread_ms() + 100; thread_ms() < end;)
        ((void (*)(long))better)(5000000);
}

static void run_vm(void)
{
    static struct hotcharge_frame frames[2];
    static struct hotcharge_stack stack = {frames, 2, 0};
    hotcharge_code script = 0;
    hotcharge_code kernel = 0;
    hotcharge_compile attempt = 0;

    hotcharge_code_register("script", "demo.vm", 1, &script);
    hotcharge_code_register("größe, <kernel>", "demo.vm", 10, &kernel);
    hotcharge_stack_use(&stack);
    hotcharge_stack_push(&stack, script);
    hotcharge_stack_set_line(&stack, 3);
    hotcharge_set("frames", HOTCHARGE_FRAMES_GUEST);
    hotcharge_reset();
    hotcharge_stack_push(&stack, kernel);
    hotcharge_stack_set_line(&stack, 12);
    spin(300);
    compile_and_run(kernel);
    hotcharge_compile_begin(script, &attempt);
    hotcharge_compile_decline(attempt, "it prints");
}

int main(void)
{
    pthread_t worker;

    pthread_create(&worker, NULL, compress, NULL);
    parse();
    pthread_join(worker, NULL);
    descend(1100);
    hotcharge_set("watermark", 0.2);
    if (fork() == 0)
        run_vm();
    else
        wait(NULL);
    return 0;
}
