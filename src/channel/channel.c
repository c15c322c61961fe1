#include "channel/channel.h"

#include "core/futex.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/shm.h>
#include <sys/stat.h>

static int map_segment(struct hc_channel_handle *handle, int segment)
{
    void *memory = shmat(segment, NULL, 0);

    if (memory == (void *)-1)
        return -errno;
    *handle = (struct hc_channel_handle){.shared = memory, .segment = segment};
    return 0;
}

int hc_channel_create(struct hc_channel_handle *handle)
{
    int segment = shmget(IPC_PRIVATE, sizeof(struct hc_channel), S_IRUSR | S_IWUSR);
    if (segment < 0)
        return -errno;

    /* Linux lets others attach to a removed segment for as long as someone holds it. */
    int error = map_segment(handle, segment);
    shmctl(segment, IPC_RMID, NULL);
    if (error)
        return error;

    struct hc_channel *channel = handle->shared;
    if (getrandom(&channel->token, sizeof channel->token, GRND_NONBLOCK) < 0)
        channel->token = (uintptr_t)channel ^ (uint64_t)getpid(); /* it need only differ */
    channel->pid_namespace = hc_pid_namespace();
    snprintf(handle->address, sizeof handle->address, "%d:%" PRIx64, segment, channel->token);
    return 0;
}

int hc_channel_attach(struct hc_channel_handle *handle, const char *address)
{
    struct shmid_ds status;
    char *rest = NULL;
    int segment = (int)strtol(address, &rest, 10);

    if (rest == address || *rest != ':')
        return -EINVAL;
    if (shmctl(segment, IPC_STAT, &status) < 0)
        return errno == EINVAL ? -ESRCH : -errno;
    if (status.shm_segsz != sizeof(struct hc_channel) || status.shm_perm.mode & (S_IRWXG | S_IRWXO))
        return -ESRCH;

    int error = map_segment(handle, segment);
    if (error)
        return error;
    if (handle->shared->token != strtoull(rest + 1, NULL, 16)) {
        hc_channel_detach(handle);
        return -ESRCH;
    }
    snprintf(handle->address, sizeof handle->address, "%s", address);
    return 0;
}

void hc_channel_detach(struct hc_channel_handle *handle)
{
    shmdt(handle->shared);
    handle->shared = NULL;
}

int hc_channel_users(const struct hc_channel_handle *handle)
{
    struct shmid_ds status;

    return shmctl(handle->segment, IPC_STAT, &status) < 0 ? 0 : (int)status.shm_nattch;
}

void hc_channel_wake(struct hc_channel *channel)
{
    atomic_fetch_add(&channel->doorbell, 1);
    hc_futex_wake_all(&channel->doorbell);
}

uint64_t hc_pid_namespace(void)
{
    struct stat status;

    return stat("/proc/self/ns/pid", &status) < 0 ? 0 : status.st_ino;
}
