/* The generated description of each export. */

#ifndef NVCUDA_FUNCTIONS_H
#define NVCUDA_FUNCTIONS_H

#include <stdbool.h>

#include "calls.h"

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
    FORMAT_DEVICE_POINTER,
    FORMAT_REAL,
    FORMAT_ENUM,
    FORMAT_STRING,
    FORMAT_BYTES
};

/* Except for an input, the parameter is a pointer, and the size and format are those of its target. */
enum param_role
{
    ROLE_INPUT,
    ROLE_OUTPUT,
    ROLE_IN_OUT
};

struct param_info
{
    const char *name;
    const struct enum_name *enum_names;
    uint16_t offset, size;
    uint8_t format, role;
};

typedef CUresult (*call_body)(struct call *call);

struct function_info
{
    const char *name;
    void *address;
    call_body body;
    const struct param_info *params;
    const char *refusal;
    uint16_t block_size, since;
    uint8_t param_count, base_length;
    bool per_thread;
};

#define FIRST_EXPORT (call_private_slot + 1)

/* By call_id; the exports are sorted by name. */
extern const struct function_info functions[call_count];
extern const struct enum_name CUresult_names[];

/* NULL for a value that has no name. */
const char *enum_name(const struct enum_name *names, int value);

#endif
