/* A library and its functions, as the generator describes them from the policy. */

#pragma once

#include "base/base.h"

/* Any library's enum of results, in which 0 is success. */
typedef unsigned int api_status;
typedef api_status (*call_body)(struct call *call);
/* Calls a Windows function whose arguments need translating first. */
typedef uint64_t (*callback_adapter)(void *function, const uint64_t *args);

/* A list ends with a null name. */
struct enum_name
{
    int value;
    const char *name;
};

enum value_format
{
    FORMAT_SIGNED,
    FORMAT_UNSIGNED,
    FORMAT_ADDRESS,
    FORMAT_REAL,
    FORMAT_ENUM,
    FORMAT_STRING,
    FORMAT_BYTES
};

/* Except for an input, the parameter is a pointer, and the size and format are those of its target. */
enum direction
{
    DIRECTION_IN,
    DIRECTION_OUT,
    DIRECTION_BOTH
};

/* docs/contributing.md says what each means. A library's own roles follow these. */
enum argument_role
{
    ARG_PATH = 1,
    ARG_CALLBACK,
    ARG_LATE_CALLBACK,
    ARG_NEW_PINNED,
    ARG_TO_PIN,
    ARG_TO_UNPIN,
    ARG_SIZE,
    ARG_TABLE,
    ARG_LONGS,
    ARG_FIRST_OWN
};

#define ROLE_BIT(role) (1ull << (role))

struct param_info
{
    const char *name;
    const struct enum_name *enum_names;
    uint16_t offset, size;
    uint16_t member, stride; /* where the role applies in an array that the parameter points to */
    uint8_t format, direction, role;
};

struct function_info
{
    const char *name;
    void *address;
    call_body body;
    callback_adapter adapter;
    const struct param_info *params, *result; /* a result that is no status is in the block */
    const char *refusal;
    uint64_t roles; /* those of its parameters, as a set */
    uint16_t block_size, since;
    uint8_t param_count, base_length;
    bool per_thread, returns_nothing, starts, is_plain, is_own;
    bool is_slot; /* its block is a struct private_slot_params */
};

#define FIRST_EXPORT 1

struct library
{
    const char *interface_id;
    /* What every call reads, here so that no DLL imports data. */
    unix_dispatcher volatile route;
    uint64_t unixlib_handle;
    HANDLE const volatile *loader_lock_owner;
    const struct shared_state *shared;
    bool is_debugged;

    const char *name, *soname;
    bool is_installed, is_redirected, prints;
    struct id_range family; /* all calls that may wait for the same locks as its own */
    uint32_t first_id, function_count, number_count;
    /* That for all private tables, then the others sorted by name. */
    const struct function_info *functions, *const *by_number;
    const struct enum_name *status_names;
    struct
    {
        api_status no_library_at_start, no_library, no_function, refused, no_memory, fault, exited, not_ready;
    } errors;
    void (*on_error)(api_status status); /* hears of those that the Linux library does not know of */
    LONG *is_reported;                   /* for each function, that the Linux library lacks it */

    /* Its own debug options, if any are on. The first runs the body; the second gets the arguments of a
     * failure. */
    call_body body_hook;
    void (*failure_hook)(const struct call *given, api_status status);

    /* For the calls that another Linux library makes into this one. */
    call_body serve_linux;

    HMODULE module;
    volatile NTSTATUS closed_status; /* what every call gets while there is no route */
    struct open_driver_params opening;
    LONG opening_is_reported;
    struct library *next;
};

/* A function in a table that we have no header for, which takes only integers and pointers. */
struct private_slot
{
    void *native;
    /* For a slot that plain forwarding would get wrong. */
    api_status (*wrapper)(struct private_slot_params *params);
    uint8_t table[16];
    uint32_t index, call_id;
    uint8_t arg_count;   /* 0 if unknown */
    bool returns_status; /* is known to */
};
