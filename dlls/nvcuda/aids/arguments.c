/* Reads any call's arguments through its generated description. */

#include <string.h>

#include "aids.h"

size_t readable_bytes(const void *data)
{
    struct measure_mapping_params params = {.address = (uintptr_t)data};

    return unix_call(unix_measure_mapping, &params) ? 0 : params.readable;
}

uint64_t read_integer(const void *address, size_t size)
{
    uint64_t value = 0;

    memcpy(&value, address, min(size, sizeof(value)));
    return value;
}

uint64_t argument_value(const struct call *call, const struct param_info *param)
{
    return read_integer((const char *)call + param->offset,
                        param->role == ROLE_INPUT ? param->size : sizeof(void *));
}

uint64_t named_argument(const struct call *call, const char *name, uint64_t fallback)
{
    const struct function_info *function = &functions[call->id];

    for (size_t i = 0; i < function->param_count; i++)
        if (!strcmp(function->params[i].name, name)) return argument_value(call, &function->params[i]);
    return fallback;
}
