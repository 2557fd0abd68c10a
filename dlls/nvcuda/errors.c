/* Refusals, and the names of errors and calls. */

#include <string.h>

#include "tables/tables.h"

const char *enum_name(const struct enum_name *names, int value)
{
    while (names->name && names->value != value) names++;
    return names->name;
}

void add_call_name(struct line *line, const struct call *call)
{
    const struct private_slot *slot =
        call->id == call_private_slot ? ((const struct private_slot_params *)call)->slot : NULL;
    const uint8_t *uuid = slot ? (const uint8_t *)slot->table.bytes : NULL;

    if (slot)
        line_add(line, "table_%02x%02x%02x%02x_%u", uuid[0], uuid[1], uuid[2], uuid[3], slot->index);
    else
        line_add(line, "%s", functions[call->id].name);
}

bool first_time(enum call_id id)
{
    static LONG seen[call_count];

    return !InterlockedExchange(&seen[id], TRUE);
}

CUresult refuse_because(struct call *call, const char *cause)
{
    const struct function_info *function = &functions[call->id];

    for (const struct param_info *param = function->params; param < function->params + function->param_count;
         param++)
    {
        void *output = param->role == ROLE_OUTPUT ? *(void **)((char *)call + param->offset) : NULL;

        if (output && !IsBadWritePtr(output, param->size)) memset(output, 0, param->size);
    }
    FIXME("%s is not supported. %s", function->name, cause);
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult refuse(struct call *call)
{
    return refuse_because(call, functions[call->id].refusal);
}

/* Programs print this unchecked after cuInit fails, so it must work with no driver, or one that has faulted.
 */
static CUresult describe_error(struct call *call, CUresult error, const char **text)
{
    if (driver_is_open()) return forward(call);
    if (!text) return CUDA_ERROR_INVALID_VALUE;
    *text = enum_name(CUresult_names, error);
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult wrap_cuGetErrorName(struct cuGetErrorName_params *params)
{
    return describe_error(&params->call, params->error, params->pStr);
}

CUresult wrap_cuGetErrorString(struct cuGetErrorString_params *params)
{
    return describe_error(&params->call, params->error, params->pStr);
}
