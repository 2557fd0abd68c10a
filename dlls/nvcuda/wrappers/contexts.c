/* Entry points that may end a context, and with it the memory that it owns. */

#include "wrappers.h"

#include "direct3d/resources.h"
#include "inspect/inspect.h"

static bool driver_knows_address(uint64_t address)
{
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned int type = 0;

    /* The plural form needs no context, and answers an unknown address with zero and no error. */
    return driver_cuPointerGetAttributes(1, &attribute, (void *[]){&type}, address) || type;
}

CUresult end_context(struct call *call)
{
    const CUdevice *released = argument_place(call, ARG_RELEASED);
    unsigned int flags;
    CUresult result;
    int active;

    foresee_context_end(call);
    result = forward(call);
    drop_resources_without_context();
    if (result || (released && !driver_cuDevicePrimaryCtxGetState(*released, &flags, &active) && active))
        return result;
    return_vanished_pinned_memory(driver_knows_address);
    forget_vanished_allocations(driver_knows_address);
    return result;
}
