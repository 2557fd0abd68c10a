/* The hand-written unix calls. The generated ones follow them in the same table. */

#ifndef NVCUDA_UNIXLIB_H
#define NVCUDA_UNIXLIB_H

#include <stdbool.h>

#include "calls.h"

#define MS_ABI __attribute__((ms_abi))

#define UNIX_SERVICES(X)                                                                                     \
    X(identify)                                                                                              \
    X(attach)                                                                                                \
    X(detach)                                                                                                \
    X(sync_environment)                                                                                      \
    X(open_driver)                                                                                           \
    X(call_for_thread)                                                                                       \
    X(serve_callbacks)                                                                                       \
    X(expect_callback)                                                                                       \
    X(find_code)                                                                                             \
    X(measure_mapping)                                                                                       \
    X(open_budget)                                                                                           \
    X(close_descriptor)                                                                                      \
    X(disassemble)

#define SERVICE_CODE(name) unix_##name,
enum unix_service
{
    UNIX_SERVICES(SERVICE_CODE) unix_service_count
};

#define UNIX_CODE(call_id) (unix_service_count + (call_id))

/* Call 0 and its block never change, so that any two builds can tell each other apart. */
struct identify_params
{
    const char *interface_id;
    const char *path;
};

/* A call from the driver to Windows code. No callback type has more than five arguments or a float. */
struct callback
{
    const struct stub *stub;
    union
    {
        uint64_t args[5];
        uint64_t result;
    };
};

/* Entry points that the PE side calls on its own stack, without Wine's dispatcher. */
struct direct_entries
{
    int32_t(MS_ABI *call)(struct call *call);
    int32_t(MS_ABI *call_while_exiting)(struct call *call);
    bool(MS_ABI *is_in_driver)(void);
    void(MS_ABI *abandon_call)(int32_t status);
    /* Two more trips through the dispatcher would add over 5% to a quick pinned allocation. */
    bool(MS_ABI *reserve_pinned)(uint64_t bytes, uint64_t *in_use);
    void(MS_ABI *release_pinned)(uint64_t bytes);
};

struct attach_params
{
    void(MS_ABI *run_callback)(struct callback *callback);
    const struct direct_entries *direct;
    void *const *driver_functions; /* by call_id, once the driver is open */
    int unix_pid;
    void *deliver_callback; /* where stubs jump to */
};

struct sync_environment_params
{
    const char *const *variables; /* NAME=value for each CUDA_* variable, then NULL */
};

struct open_driver_params
{
    char error[512];
};

struct serve_callbacks_params
{
    struct callback *callback; /* in: the one that was just run, if any; out: the next */
    bool wait;                 /* false: return NULL if none is ready */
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

struct open_budget_params
{
    const char *setting; /* NULL for the default */
    uint64_t limit;
    bool bad_setting;
    char account_error[256];
};

struct disassemble_params
{
    const char *image, *listing; /* Unix paths */
    char error[256];
};

#endif
