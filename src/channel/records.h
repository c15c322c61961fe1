/*
 * records.h - what the library tells the collector through the ring.
 *
 * A process image (a new one begins at each fork and exec) sends PROCESS first, and describes a
 * module, registered object, Python function or compiled code before any record that names it; it
 * may do so more than once. Text is NUL-ended and follows the fixed part. The collector trusts none
 * of this.
 */
#pragma once

#include "base/frame.h"
#include "base/settings.h"

enum hc_record_type {
    HC_RECORD_PROCESS = 1,
    HC_RECORD_EXIT,
    HC_RECORD_MODULE,
    HC_RECORD_OBJECT,
    HC_RECORD_SAMPLE,
    HC_RECORD_THREAD_END,
    HC_RECORD_TRIGGER,
    HC_RECORD_SETTING,
    HC_RECORD_RESET,
    HC_RECORD_NOTE,
    HC_RECORD_COMPILED_CODE,
    HC_RECORD_CODE_BYTES,
    HC_RECORD_COMPILE,
    HC_RECORD_CODE_FREED,
    HC_RECORD_PYTHON_CODE,
    HC_RECORD_PYTHON_DROPPED,
    HC_RECORD_EXEC,
    HC_RECORD_TYPES,
};

enum { HC_THREAD_NAME_BYTES = 16, HC_MOST_BUILD_ID_BYTES = 64 };

struct hc_record {
    uint32_t type;
    uint32_t process; /* from hc_channel.processes */
    uint64_t time_ns; /* CLOCK_MONOTONIC, which a time namespace may have shifted */
};

/* As getrusage() counts it. The counts carry on across exec. */
struct hc_cpu_usage {
    uint64_t user_ns;
    uint64_t system_ns;
    uint64_t children_user_ns;
    uint64_t children_system_ns;
    uint64_t page_faults; /* its own; 0 if unknown */
};

struct hc_process_record {
    struct hc_record head;
    int32_t pid;
    int32_t parent_pid;
    uint32_t forked_from;    /* the parent's number after a fork; 0 after an exec */
    uint32_t pid_is_foreign; /* in another pid namespace: the collector cannot look it up */
    uint64_t pid_namespace;  /* if foreign, its inode, which fits 32 bits; 0 if unknown */
    uint64_t
        earlier_life_ns; /* its age, if it was attached to; then `usage` is no part of the run */
    int32_t inner_pid;   /* if it is seen from outside its pid namespace, its pid there */
    struct hc_cpu_usage usage;
    uint64_t name_bytes; /* of the first argument; 0 if unknown */
    double settings[HC_NUMERIC_SETTINGS];
    char command[]; /* the arguments, joined by spaces */
};

/* Stands for the inode of a foreign pid namespace that a process could not tell. */
#define HC_SOME_NAMESPACE UINT32_MAX

/* Names a process in any pid namespace, as a writer to the ring too. Our own namespace is 0. */
static inline uint64_t hc_process_key(uint32_t pid_namespace, int32_t pid)
{
    return (uint64_t)pid_namespace << 32 | (uint32_t)pid;
}

static inline uint32_t hc_key_namespace(uint64_t key)
{
    return key >> 32;
}

static inline uint64_t hc_key_of_sender(const struct hc_process_record *record)
{
    uint32_t inode = record->pid_namespace ? record->pid_namespace : HC_SOME_NAMESPACE;

    return hc_process_key(record->pid_is_foreign ? inode : 0, record->pid);
}

/* Sent before an exec, and again with no path if that fails. A child of vfork() sends none. */
struct hc_exec_record {
    struct hc_record head;
    struct hc_cpu_usage usage;
    char path[];
};

/* Sent by exit() and _exit(); a process that is killed, or that execs, sends none. */
struct hc_exit_record {
    struct hc_record head;
    struct hc_cpu_usage usage;
    uint32_t has_children; /* the first process only: one of them may be about to attach */
};

/*
 * A process remembers the last stamp that it described at each remainder by this, and describes any
 * other before a frame has it.
 */
enum { HC_DESCRIBED_MODULES = 1021 };

struct hc_module_record {
    struct hc_record head;
    uint64_t bias;           /* added to the file's addresses */
    uint64_t address;        /* of some code in it, to find it in /proc/PID/maps */
    uint32_t module;         /* the stamp in frames; unique within this process */
    uint32_t is_interpreter; /* it holds a Python whose frames we read */
    uint32_t build_id_size;
    unsigned char build_id[HC_MOST_BUILD_ID_BYTES];
    char path[]; /* absolute, though perhaps stale; "[vdso]" for the vDSO; empty if unknown */
};

struct hc_object_record {
    struct hc_record head;
    uint64_t code;
    int32_t line;
    uint32_t is_script;   /* it stands for a Python function */
    char name_and_file[]; /* two strings; the file may be empty */
};

/* As with modules, a process remembers the last id that it described at each remainder by this. */
enum { HC_DESCRIBED_PYTHON_CODES = 4096 };

struct hc_python_code_record {
    struct hc_record head;
    uint64_t id; /* see hc_python_code_id() */
    int32_t line;
    uint32_t is_unqualified; /* the name lacks the classes and functions around it */
    char name_and_file[];    /* two strings */
};

/* A sample's Python frames were doubtful, so it has only its native ones. */
struct hc_python_dropped_record {
    struct hc_record head;
    uint32_t count; /* as the sample's */
};

/* Describes what HC_FRAME_COMPILED frames name. A forked child describes its parent's again. */
struct hc_compiled_code_record {
    struct hc_record head;
    uint64_t compile;
    struct hc_frame object; /* what it was compiled from, which may no longer be known */
    uint64_t start;
    uint64_t size; /* 0 for code with no address */
};

enum { HC_MOST_CODE_BYTES = 256 << 20 };

/* Pieces of the code, in order, between the record above and the one below. Any may be lost. */
struct hc_code_bytes_record {
    struct hc_record head;
    uint64_t compile;
    uint64_t offset;
    uint64_t size;
    unsigned char bytes[];
};

/* An attempt's outcome. If it is done, its code has been described. */
struct hc_compile_record {
    struct hc_record head;
    uint64_t compile;
    struct hc_frame object;
    uint64_t cost_ns;    /* CPU time */
    uint64_t elapsed_ns; /* it began this long before the record's time */
    uint64_t replaces;   /* an earlier compile, perhaps of a parent process; or 0 */
    uint32_t is_done;
    char reason[];
};

struct hc_code_freed_record {
    struct hc_record head;
    uint64_t compile;
};

struct hc_thread_identity {
    uint32_t number; /* unique within the process, as a tid is not */
    int32_t tid;
    char name[HC_THREAD_NAME_BYTES]; /* may change from one record to the next */
};

/* The log counts nanoseconds in 64 bits, so a charge of more than a day is logged as one day. */
#define HC_LONGEST_CHARGE_NS 86400e9

struct hc_sample_record {
    struct hc_record head;
    struct hc_thread_identity thread;
    uint64_t cpu_ns;
    uint32_t count;     /* periods of the clock: more than 1 after an overrun */
    uint8_t end;        /* enum hc_stack_end */
    uint8_t is_by_hand; /* from hotcharge_charge(): no CPU need have spent the time */
    uint16_t depth;
    struct hc_frame innermost_first[];
};

/* Sent only by a thread that was sampled. */
struct hc_thread_end_record {
    struct hc_record head;
    struct hc_thread_identity thread;
};

struct hc_trigger_record {
    struct hc_record head;
    struct hc_frame frame; /* some frame in the object that fired */
    double charge;
    double share;
    uint64_t cause; /* an enum hotcharge_cause */
};

struct hc_setting_record {
    struct hc_record head;
    double value;
    uint32_t id; /* enum hc_setting_id */
};

/* HC_RECORD_RESET is a bare struct hc_record. */

enum hc_note {
    HC_NOTE_PERF_CLOCK,       /* a thread is on the perf clock, which cannot see system time */
    HC_NOTE_PERF_DENIED,      /* one wanted it and got the timer, at the kernel's tick */
    HC_NOTE_THREAD_UNSAMPLED, /* one got no clock at all; sent for each such thread */
    HC_NOTE_STOPPED,          /* sampling was off for part of the process's life */
    HC_NOTE_NO_LIBUNWIND,     /* it is missing, or not one that we can use */
    HC_NOTE_CONFINED,         /* a thread forbade itself system calls, and lost its clock */
    HC_NOTE_PYTHON_UNKNOWN,   /* `error` is as in stacks/python/unknown.h */
    HC_NOTES,
};

struct hc_note_record {
    struct hc_record head;
    uint32_t note;
    int32_t error; /* an errno value, or 0 */
};
