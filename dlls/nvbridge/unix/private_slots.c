/* Calls into the driver's private tables. */

#include "unix_private.h"

NTSTATUS thunk_private_slot(void *args)
{
    struct private_slot_params *params = args;
    uint64_t (*function)(uint64_t, ...) = params->function;
    const uint64_t *a = params->args;

    _Static_assert(PRIVATE_SLOT_ARGS == 12, "the call below passes them all");
    if (params->has_three_args)
        params->result = function(a[0], a[1], a[2]);
    else
        params->result = function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]);
    return (NTSTATUS)(params->result & INT32_MAX);
}
