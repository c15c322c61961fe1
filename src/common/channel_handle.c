#include "common/channel_handle.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

/* 0 if /proc cannot say. */
static uint32_t inode_of(const char *path)
{
    struct stat status;

    return stat(path, &status) < 0 ? 0 : status.st_ino;
}

static uint32_t ipc_namespace(void)
{
    return inode_of("/proc/self/ns/ipc");
}

uint32_t hc_own_pid_namespace(void)
{
    return inode_of("/proc/self/ns/pid");
}

static void write_address(struct hc_channel_handle *handle)
{
    snprintf(handle->address, sizeof handle->address, "%d:%" PRIx64 ":%x", handle->segment,
             handle->shared->token, ipc_namespace());
}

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
    /* Where a seccomp filter forbids removal, the segment would stay for ever. */
    if (shmctl(-1, IPC_RMID, NULL) < 0 && errno != EINVAL)
        return -errno;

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
    channel->pid_namespace = hc_own_pid_namespace();
    write_address(handle);
    return 0;
}

static bool looks_like_channel(const struct shmid_ds *status)
{
    return status->shm_segsz == sizeof(struct hc_channel) &&
           !(status->shm_perm.mode & (S_IRWXG | S_IRWXO));
}

int hc_channel_attach_segment(struct hc_channel_handle *handle, int segment)
{
    struct shmid_ds status;

    if (shmctl(segment, IPC_STAT, &status) < 0)
        return errno == EINVAL || errno == EIDRM ? -ESRCH : -errno;
    if (!looks_like_channel(&status))
        return -ESRCH;
    return map_segment(handle, segment);
}

static int attach(struct hc_channel_handle *handle, int segment, uint64_t token)
{
    int error = hc_channel_attach_segment(handle, segment);

    if (!error && handle->shared->token != token) {
        hc_channel_detach(handle);
        return -ESRCH;
    }
    return error;
}

int hc_channel_attach(struct hc_channel_handle *handle, const char *address)
{
    char *rest = NULL;
    int segment = (int)strtol(address, &rest, 10);

    if (rest == address || *rest != ':')
        return -EINVAL;

    int error = attach(handle, segment, strtoull(rest + 1, &rest, 16));
    if (error == -ESRCH && *rest == ':' && strtoul(rest + 1, NULL, 16) != ipc_namespace())
        return -EXDEV;
    if (!error)
        memccpy(handle->address, address, '\0', sizeof handle->address - 1);
    return error;
}

/* 0 if it has none, or /proc cannot say. */
static pid_t parent_of(pid_t pid)
{
    char path[32];
    char line[128] = ""; /* "PID (NAME) STATE PARENT ..." */

    snprintf(path, sizeof path, "/proc/%d/stat", pid);

    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;

    const char *name_end = read(descriptor, line, sizeof line - 1) > 0 ? strrchr(line, ')') : NULL;
    close(descriptor);
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

enum { UNRELATED = 256 };

static int generations_up_to(pid_t ancestor)
{
    int generations = 0;

    for (pid_t pid = getpid(); pid > 0 && generations < UNRELATED; generations++) {
        if (pid == ancestor)
            return generations;
        pid = parent_of(pid);
    }
    return UNRELATED;
}

/* Returns -1 if there is none. */
static int segment_of_nearest_ancestor(void)
{
    struct shmid_ds status;
    struct shm_info unused;
    int nearest = -1;
    int least_generations = UNRELATED;

    for (int index = shmctl(0, SHM_INFO, (struct shmid_ds *)&unused); index >= 0; index--) {
        int segment = shmctl(index, SHM_STAT, &status);
        int generations = segment >= 0 && looks_like_channel(&status)
                              ? generations_up_to(status.shm_cpid)
                              : UNRELATED;

        if (generations < least_generations) {
            least_generations = generations;
            nearest = segment;
        }
    }
    return nearest;
}

bool hc_channel_attach_to_ancestors(struct hc_channel_handle *handle, const char *log_setting)
{
    int segment = segment_of_nearest_ancestor();

    if (segment < 0 || map_segment(handle, segment) < 0)
        return false;

    /* Once the first process has ended, the creator's pid may be someone else's. */
    const struct hc_channel *channel = handle->shared;
    if ((channel->collector_state != HC_COLLECTOR_RUNNING && !channel->control.profile_has_ended) ||
        (log_setting && strncmp(log_setting, channel->log_setting, PATH_MAX) != 0)) {
        hc_channel_detach(handle);
        return false;
    }
    write_address(handle);
    return true;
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

bool hc_channel_is_from_outside(const struct hc_channel_handle *handle)
{
    struct shmid_ds status;

    /* The kernel gives the pid as the caller sees it, and 0 for one that it cannot see. */
    if (shmctl(handle->segment, IPC_STAT, &status) == 0 && looks_like_channel(&status))
        return status.shm_cpid == 0;

    /* The segment has no id in another IPC namespace, though it is still mapped. */
    uint32_t own = hc_own_pid_namespace();
    if (own && handle->shared->pid_namespace)
        return own != handle->shared->pid_namespace;
    return kill(handle->shared->collector_pid, 0) < 0 && errno == ESRCH;
}
