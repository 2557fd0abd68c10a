/* Reads any call's arguments through its generated description. */

#include <string.h>

#include "calls.h"

uint64_t read_integer(const void *address, size_t size)
{
    uint64_t value = 0;

    memcpy(&value, address, min(size, sizeof(value)));
    return value;
}

uint64_t argument_value(const struct call *call, const struct param_info *param)
{
    return read_integer((const char *)call + param->offset,
                        param->direction == DIRECTION_IN ? param->size : sizeof(void *));
}

const struct param_info *find_param(const struct call *call, int role)
{
    const struct function_info *function = function_of(call);

    FOR_EACH_PARAM (function)
        if (param->role == role) return param;
    return NULL;
}

void *argument_place(struct call *call, int role)
{
    const struct param_info *param = find_param(call, role);

    return param ? (char *)call + param->offset : NULL;
}

uint64_t get_argument(const struct call *call, int role)
{
    const struct param_info *param = find_param(call, role);

    return param ? argument_value(call, param) : 0;
}
