/* copies.c - a copy of another process's stack has the frames that its own handler finds. */
#include "collector/unwind/module_copy.h"
#include "collector/unwind/other_memory.h"
#include "stacks/arch/arch.h"
#include "stacks/targets/informer.h"
#include "support/support.h"

#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>

#define CHAINS "plain in_handler in_thread in_coroutine"

static const struct {
    const char *source;
    const char *flags;
    const char *cases;
    bool is_by_backtrace;
} targets[] = {
    {"chain", "-O2", CHAINS, false},
    {"chain", "-O0 -no-pie -fno-pie", "plain", false},
    {"chain", "-O2 -g -fno-asynchronous-unwind-tables", "plain", false},
    {"chain", "-O2 -fno-asynchronous-unwind-tables", "plain", false},
    {"chain", "-O2 -fno-asynchronous-unwind-tables -rdynamic -s", "plain", false},
    {"chain", "-O2 -static -Wl,--eh-frame-hdr", CHAINS, false},
    {"chain", "-O2 -static -s -Wl,--no-eh-frame-hdr", "plain in_thread", true},
    {"frames", "-O2", "vdso realigned generated", false},
};

static pid_t start_target(const char *name, bool is_by_backtrace, int *socket)
{
    int ends[2];

    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);

    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        dup2(ends[1], INFORMER_SOCKET);
        close(STDOUT_FILENO);
        execle("./target", "target", name, NULL,
               (char *[]){is_by_backtrace ? "BY_BACKTRACE=1" : NULL, NULL});
        _exit(1);
    }
    close(ends[1]);
    *socket = ends[0];
    return pid;
}

/* As perf takes it: with nothing from below the stack pointer. */
static struct hc_stack_copy copy_stack(pid_t pid, const ucontext_t *registers)
{
    static uintptr_t words[8192];
    uintptr_t address = hc_context_register(registers, HC_STACK_POINTER);
    ssize_t size = process_vm_readv(pid, &(struct iovec){words, sizeof words}, 1,
                                    &(struct iovec){(void *)address, sizeof words}, 1, 0);

    ck_assert_int_gt(size, 0);
    return (struct hc_stack_copy){.address = address, .bytes = words, .size = size};
}

static void assert_begins(const struct hc_raw_stack *whole, const struct hc_raw_stack *part,
                          bool has_ranges)
{
    ck_assert_int_ge(part->depth, 1);
    ck_assert_int_le(part->depth, whole->depth);
    for (int i = 0; i < part->depth; i++) {
        const struct hc_frame *expected = &whole->innermost_first[i];
        const struct hc_frame *found = &part->innermost_first[i];

        ck_assert_uint_eq(found->address, expected->address);
        if (has_ranges)
            ck_assert(found->offset == expected->offset && found->size == expected->size);
    }
}

static void assert_short_copies_are_cut(struct hc_other_memory *memory, const ucontext_t *registers,
                                        struct hc_stack_copy copy, const struct hc_raw_stack *whole)
{
    static struct hc_raw_stack part;
    const size_t whole_size = copy.size;

    for (copy.size = 0; copy.size < whole_size; copy.size += 1 + copy.size / 2) {
        hc_other_memory_walk(memory, registers, copy, &part);
        assert_begins(whole, &part, true);
        if (part.depth < whole->depth)
            ck_assert_int_eq(part.end, HC_STACK_BROKEN);
    }
}

static void assert_unknown_code_is_cut(pid_t pid, const ucontext_t *registers,
                                       struct hc_stack_copy copy)
{
    static struct hc_raw_stack stack;
    struct hc_other_memory *without_maps = hc_other_memory_new(pid);

    hc_other_memory_walk(without_maps, registers, copy, &stack);
    ck_assert(stack.depth == 1 && stack.end == HC_STACK_BROKEN);
    hc_other_memory_free(without_maps);
}

static void compare_walks(const char *name, bool is_by_backtrace)
{
    static struct information told;
    static struct hc_raw_stack found;
    int socket = -1;
    int status = 0;
    int whole_count = 0;
    pid_t pid = start_target(name, is_by_backtrace, &socket);
    struct hc_other_memory *memory = hc_other_memory_new(pid);

    while (recv(socket, &told, sizeof told, 0) == sizeof told) {
        struct hc_stack_copy copy = copy_stack(pid, &told.registers);

        ck_assert(hc_other_memory_read_maps(memory));
        hc_other_memory_walk(memory, &told.registers, copy, &found);
        /* backtrace() stops in a static program's stubs, which have no unwind data. */
        if (!is_by_backtrace || told.stack.depth > 1) {
            ck_assert_msg(found.depth == told.stack.depth && found.end == told.stack.end,
                          "%s: %d frames and end %d, not %d and %d", name, found.depth, found.end,
                          told.stack.depth, told.stack.end);
            assert_begins(&told.stack, &found, !is_by_backtrace);
        }
        assert_short_copies_are_cut(memory, &told.registers, copy, &found);
        assert_unknown_code_is_cut(pid, &told.registers, copy);
        /* Without symbols, a range can come only from unwind data. */
        whole_count +=
            found.end == HC_STACK_WHOLE && found.innermost_first[found.depth - 1].size > 0;
        ck_assert_int_eq(send(socket, "", 1, 0), 1);
    }
    ck_assert(waitpid(pid, &status, 0) == pid && status == 0);
    ck_assert_msg(whole_count >= 3, "%s: %d whole stacks", name, whole_count);
    ck_assert(!hc_other_memory_read_maps(memory));
    hc_other_memory_free(memory);
    close(socket);
}

START_TEST(a_copy_has_the_frames_that_the_handler_finds)
{
    g_auto(GStrv) cases = g_strsplit(targets[_i].cases, " ", 0);
    struct outcome built =
        shell("cc %s -D_GNU_SOURCE -I\"$SOURCE_DIR\"/tests -o target "
              "\"$SOURCE_DIR\"/tests/stacks/targets/%s.c \"$BUILD_DIR\"/tests/stacks/informer.o",
              targets[_i].flags, targets[_i].source);

    ck_assert_msg(built.status == 0, "%s", built.err);
    for (char **name = cases; *name; name++)
        compare_walks(*name, targets[_i].is_by_backtrace);
}
END_TEST

START_TEST(a_file_is_copied_once_and_only_if_sound)
{
    elf_version(EV_CURRENT);
    shell("cp \"$BUILD_DIR\"/tests/stacks/first.so . && head -c 2000 first.so >short.so");

    struct hc_elf_file *file = hc_elf_file_open("first.so", NULL);
    struct hc_elf_file *short_file = hc_elf_file_open("short.so", NULL);
    struct hc_module_copy *copy = hc_module_copy_hold(file);

    ck_assert(copy && short_file);
    ck_assert_ptr_eq(hc_module_copy_hold(file), copy);
    ck_assert_ptr_null(hc_module_copy_hold(short_file));
    hc_module_copy_release(copy);
    hc_module_copy_release(copy);
    hc_elf_file_free(file);
    hc_elf_file_free(short_file);
}
END_TEST

TEST_CASE("copies")
{
    tcase_add_loop_test(tests, a_copy_has_the_frames_that_the_handler_finds, 0,
                        G_N_ELEMENTS(targets));
    tcase_add_test(tests, a_file_is_copied_once_and_only_if_sound);
}
