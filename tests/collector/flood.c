/*
 * flood.c - a program that is hard on the ring. Its arguments are steps, taken in order.
 *
 * It reads the channel itself, to stop its collector and to know when the ring is full or empty.
 */
#include "channel/channel.h"

#include <hotcharge.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/wait.h>

static struct hc_channel *channel;

static void charge(const char *name, long times, double ms)
{
    hotcharge_code code = 0;

    hotcharge_code_register(name, "flood.vm", 1, &code);
    while (times-- > 0)
        hotcharge_charge(&code, 1, ms);
}

/* Leaves no room for any record, however much it matters. */
static void fill_with_resets(void)
{
    while (!channel->refused[HC_RECORD_RESET])
        hotcharge_reset();
}

static void await_empty_ring(void)
{
    for (int lane = 0; lane < HC_RING_LANES; lane++)
        while (channel->ring.lanes[lane].head != channel->ring.lanes[lane].tail)
            usleep(1000);
}

/* Each child is killed as if in mid-record, under the name that its own records give it. */
static void abandon_every_lane(void)
{
    for (int lane = 0; lane < HC_RING_LANES; lane++) {
        if (fork() == 0) {
            struct stat status = {0};
            uint64_t nobody = 0;

            stat("/proc/self/ns/pid", &status);

            uint32_t inode = status.st_ino == channel->pid_namespace ? 0 : status.st_ino;
            while (!atomic_compare_exchange_strong(&channel->ring.lanes[lane].writer, &nobody,
                                                   hc_process_key(inode, getpid())))
                nobody = 0;
            raise(SIGKILL);
        }
        wait(NULL);
    }
}

static int held_lanes(void)
{
    int held = 0;

    for (int lane = 0; lane < HC_RING_LANES; lane++)
        held += channel->ring.lanes[lane].writer != 0;
    return held;
}

static void stop_collector(void)
{
    /* Under `hotcharge run` its pid is in the channel once it has begun to beat. */
    while (!channel->heartbeat)
        usleep(1000);
    kill(channel->collector_pid, SIGSTOP);
    for (uint32_t seen = 0; seen != channel->heartbeat; usleep(100000))
        seen = channel->heartbeat;
}

/* A child beats for the collector, which then seems stuck, until this process has gone. */
static void stall_collector(void)
{
    pid_t parent = getpid();

    stop_collector();
    if (fork() != 0)
        return;
    for (; getppid() == parent; usleep(10000))
        channel->heartbeat++;
    kill(channel->collector_pid, SIGCONT);
    exit(0);
}

int main(int argc, char **argv)
{
    const char *address = getenv(HC_CHANNEL_VARIABLE);

    if (!address)
        return EXIT_FAILURE;
    channel = shmat((int)strtol(address, NULL, 10), NULL, 0);
    hotcharge_stop();
    for (char **step = argv + 1; step < argv + argc; step++) {
        if (strcmp(*step, "stop") == 0) {
            stop_collector();
        } else if (strcmp(*step, "stall") == 0) {
            stall_collector();
            fclose(fopen("ready", "w"));
        } else if (strcmp(*step, "continue") == 0) {
            kill(channel->collector_pid, SIGCONT);
            await_empty_ring();
        } else if (strcmp(*step, "charge") == 0) {
            charge(step[1], strtol(step[2], NULL, 10), strtod(step[3], NULL));
            step += 3;
        } else if (strcmp(*step, "resets") == 0) {
            fill_with_resets();
        } else if (strcmp(*step, "set") == 0) {
            hotcharge_set("halflife", 1234);
        } else if (strcmp(*step, "abandon") == 0) {
            abandon_every_lane();
            for (int naps = 0; naps < 1000 && held_lanes() > 0; naps++)
                usleep(10000);
            printf("%d lanes held\n", held_lanes());
        } else if (strcmp(*step, "fork") == 0 && fork() != 0) {
            return wait(NULL) < 0;
        } else if (strcmp(*step, "exec") == 0) {
            execv(argv[0], step);
        }
    }
    return 0;
}
