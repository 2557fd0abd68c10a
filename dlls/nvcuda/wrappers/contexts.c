/* Entry points that decide when a context ends, and with it the memory that it owns. */

#include "wrappers.h"

#include "direct3d/resources.h"
#include "inspect/inspect.h"

/* By device. */
static struct primary
{
    CUcontext volatile context;
    volatile LONG references;
} primaries[256];

static struct primary *primary_of(const CUdevice *device)
{
    return device && (unsigned int)*device < ARRAY_SIZE(primaries) ? &primaries[*device] : NULL;
}

CUresult wrap_cuDevicePrimaryCtxRetain(struct cuDevicePrimaryCtxRetain_params *params)
{
    struct primary *primary = primary_of(&params->dev);
    CUresult result = forward(&params->call);

    if (result || !primary) return result;
    primary->context = *params->pctx;
    InterlockedIncrement(&primary->references);
    return result;
}

/* Whether it was the last. A program may release more often than it retained. */
static bool drop_reference(struct primary *primary)
{
    LONG before;

    do before = primary->references;
    while (before && InterlockedCompareExchange(&primary->references, before - 1, before) != before);
    return before == 1;
}

/* NULL if the call ends none, or if that cannot be known beforehand. */
static CUcontext doomed_context(struct call *call)
{
    struct primary *primary;

    if ((primary = primary_of(argument_place(call, ARG_RELEASED))))
        return drop_reference(primary) ? primary->context : NULL;
    if ((primary = primary_of(argument_place(call, ARG_DEVICE)))) return primary->context;
    return (CUcontext)get_argument(call, ARG_DESTROYED);
}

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

    drop_resources_of(doomed_context(call));
    result = forward(call);
    drop_resources_without_context();
    if (result || (released && !driver_cuDevicePrimaryCtxGetState(*released, &flags, &active) && active))
        return result;
    return_vanished_pinned_memory(driver_knows_address);
    forget_vanished_allocations(driver_knows_address);
    return result;
}
