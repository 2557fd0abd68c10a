/* The hand-written unix calls. The generated ones follow them in the same table. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UNUSED __attribute__((unused))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* Generated for each build: its version and hash, and the number of call ids in all its libraries. */
extern const char interface_id[];
extern const uint32_t call_count;

/* The head of every argument block. The unix call returns the library's status, which is never negative, or a
 * failing NTSTATUS, which is always negative. So a thunk can end in a jump to the library. */
struct call
{
    uint32_t id;
};

/* A member of a block whose type has another size on Linux. */
#ifdef _WIN32
#define WINDOWS_FORM(type, size, alignment) type
#else
#define WINDOWS_FORM(type, size, alignment)                                                                  \
    struct                                                                                                   \
    {                                                                                                        \
        _Alignas(alignment) char bytes[size];                                                                \
    }
#endif

#define UNIX_SERVICES(X)                                                                                     \
    X(identify)                                                                                              \
    X(attach)                                                                                                \
    X(detach)                                                                                                \
    X(get_variable)                                                                                          \
    X(sync_environment)                                                                                      \
    X(open_driver)                                                                                           \
    X(add_caller)                                                                                            \
    X(call_driver)                                                                                           \
    X(get_due_callback)                                                                                      \
    X(resume_call)                                                                                           \
    X(drop_call)                                                                                             \
    X(give_up_driver)                                                                                        \
    X(prepare_exit_call)                                                                                     \
    X(serve_callbacks)                                                                                       \
    X(expect_callback)                                                                                       \
    X(take_output)                                                                                           \
    X(find_code)                                                                                             \
    X(measure_mapping)                                                                                       \
    X(find_disk_mapping)                                                                                     \
    X(open_budget)                                                                                           \
    X(reserve_pinned)                                                                                        \
    X(release_pinned)                                                                                        \
    X(map_file)                                                                                              \
    X(trim_file)

#define SERVICE_CODE(name) unix_##name,
enum unix_service
{
    UNIX_SERVICES(SERVICE_CODE) unix_service_count
};

#define UNIX_CODE(call_id) (unix_service_count + (call_id))

/* Statuses of unix_call_driver, besides the library's and Wine's. */
#define STATUS_UNKNOWN_CALLER ((int32_t)0xe0000001) /* call unix_add_caller, then try again */
#define STATUS_CALLBACK_DUE ((int32_t)0xe0000002)   /* run the callback, then unix_resume_call */
#define STATUS_CALL_STUCK ((int32_t)0xe0000003)

/* Call 0 and its block never change, so that any two builds can tell each other apart. */
struct identify_params
{
    const char *interface_id;
    const char *path;
};

/* Work other than a callback that the unix side needs Windows code for. Each comment lists the arguments. */
enum task
{
    TOUCH_PAGE,           /* an address, and whether to write to it */
    SERVE_CALL_FROM_LINUX /* a struct call */
};

/* A call from the driver to Windows code. No callback type has more than five arguments or a float. */
struct callback
{
    const struct trampoline *trampoline; /* NULL for a task; args[0] is then an enum task */
    union
    {
        uint64_t args[5];
        uint64_t result;
    };
};

/* The PE side's variables that both sides use. */
struct shared_state
{
    volatile int32_t output_pending; /* negative if set, so one test covers it and a call's status */
    volatile bool has_callback_threads;
    volatile bool has_detached;      /* a DLL that loaded us on demand may still call, from its destructors */
    volatile uint64_t fault_address; /* of the driver's latest memory fault */
};

struct attach_params
{
    struct shared_state shared;
    void **driver_functions;    /* by call id, once their library is open */
    void *const *linux_entries; /* by call id: where a Linux caller enters the PE wrapper */
    int unix_pid;
    int outer_pid;          /* the id in /proc, which may belong to an outer PID namespace; or 0 */
    void *deliver_callback; /* where trampolines jump to */
};

struct get_variable_params
{
    const char *name;
    const char *value; /* NULL if unset */
};

struct sync_environment_params
{
    const char *prefix, *exception; /* sync the names that start with prefix, but not with exception */
    const char *const *variables;   /* NAME=value for each that has the prefix, then NULL */
};

struct id_range
{
    uint32_t first, end;
};

struct open_driver_params
{
    const char *soname;
    struct id_range ids;
    bool is_installed, is_redirected, prints;
    char error[512];
};

#define WAIT_FOR_EVER (-1)

struct serve_callbacks_params
{
    struct callback *callback; /* in: the one that was just run, if any; out: the next, if one came */
    int wait_ms;
};

struct take_output_params
{
    const char *text; /* valid until the next call; NULL when there is no more */
    uint64_t size;
};

#define PRIVATE_SLOT_ARGS 12 /* twice the most that any slot is known to take */

struct private_slot_params
{
    struct call call;
    const struct private_slot *slot;
    void *function;
    bool has_three_args;
    uint64_t result;
    uint64_t args[PRIVATE_SLOT_ARGS];
};

struct find_code_params
{
    const void *address;
    bool is_code;
};

struct measure_mapping_params
{
    uint64_t address;
    uint64_t readable; /* bytes from the address on */
};

struct find_disk_mapping_params
{
    uint64_t start, end;
    char folder[256]; /* where the disk file is that the range maps; empty if there is none */
};

struct open_budget_params
{
    const char *setting; /* NULL for the default */
    uint64_t limit;
    bool bad_setting;
    char counter_error[256];
};

enum reservation
{
    RESERVATION_GRANTED,
    RESERVATION_EXCEEDS_BUDGET, /* with this process's own memory alone */
    RESERVATION_BEHIND_OTHERS,
    RESERVATION_BEHIND_AN_EXIT
};

struct reserve_pinned_params
{
    uint64_t bytes;
    uint64_t in_use;
    enum reservation outcome;
};

struct mapped_file
{
    int fd;
    uint64_t size; /* the size to map, which may exceed the file's; or to trim the file to */
    char *view;
};
