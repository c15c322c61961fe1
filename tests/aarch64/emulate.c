/*
 * emulate.c - the interpreter of the scripts that stand in for aarch64 programs: see ./cc.
 *
 * It is linked statically, and hands the loader's variables to qemu as options, so that only the
 * emulated loader sees them. It is built as ld-linux-qemu: by that name `hotcharge run` knows it
 * for a loader, and not a static program that cannot be profiled.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char QEMU[] = "/usr/bin/qemu-aarch64";

int main(int argc, char **argv)
{
    int variables = 0;

    if (argc < 3) {
        fprintf(stderr, "usage: ld-linux-qemu PROGRAM NAME [ARGUMENT...]\n");
        return 2;
    }
    while (environ[variables])
        variables++;

    char *command[argc + 2 * variables + 2];
    char **word = command;
    char **kept = environ;

    *word++ = "qemu-aarch64";
    for (char **variable = environ; *variable; variable++) {
        if (strncmp(*variable, "LD_", 3) == 0) {
            *word++ = "-E";
            *word++ = *variable;
        } else {
            *kept++ = *variable;
        }
    }
    *kept = NULL;
    *word++ = "-0";
    *word++ = argv[2];
    *word++ = argv[1];
    memcpy(word, argv + 3, (argc - 2) * sizeof *argv);
    execv(QEMU, command);
    perror(QEMU);
    return 127;
}
