/* Works out when a context ends, and tells everything that keeps track of what a context owns. The driver
 * does not say which release will be the last, so the references are counted here too. */

#include <limits.h>

#include "attachments.h"
#include "debug/hooks.h"

/* Each device's primary context. A green context holds a reference to it too. */
static struct primary
{
    CUcontext volatile context;
    volatile LONG references;
} primaries[256];

struct green
{
    CUgreenCtx handle;
    struct primary *primary;
};

/* The references that cuCtxAttach has added to a context. */
struct references
{
    CUcontext context;
    int count;
};

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct map greens = MAP_OF(struct green), attached = MAP_OF(struct references);

static struct primary *primary_of(CUdevice device)
{
    return (unsigned int)device < ARRAY_SIZE(primaries) ? &primaries[device] : NULL;
}

static bool is_primary(CUcontext context)
{
    for (size_t i = 0; i < ARRAY_SIZE(primaries); i++)
        if (primaries[i].context == context) return true;
    return false;
}

static bool driver_knows_address(uint64_t address)
{
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned int type = 0;

    /* The plural form needs no context, and answers an unknown address with zero and no error. */
    return driver_cuPointerGetAttributes(1, &attribute, (void *[]){&type}, address) || type;
}

/* Forwards a call that may end a context. If the call releases a primary context, released is its device. */
static CUresult forward_end(struct call *call, const CUdevice *released)
{
    CUresult result;
    unsigned int flags;
    int is_active;

    /* Every runtime asks this as it detaches. The process's end does it without waiting for kernels. */
    if (this_library.shared->has_detached) return CUDA_SUCCESS;
    result = forward(call);
    release_late_attachments();
    if (result ||
        (released && !driver_cuDevicePrimaryCtxGetState(*released, &flags, &is_active) && is_active))
        return result;
    return_vanished_pinned_memory(driver_knows_address);
    forget_vanished_allocations(driver_knows_address);
    return result;
}

CUresult wrap_cuDevicePrimaryCtxRetain(struct cuDevicePrimaryCtxRetain_params *params)
{
    struct primary *primary = primary_of(params->dev);
    CUresult result = forward(&params->call);

    if (result || !primary) return result;
    primary->context = *params->pctx;
    InterlockedIncrement(&primary->references);
    return result;
}

/* A program may release more often than it retained. */
static void release_primary(struct primary *primary)
{
    LONG before;

    if (!primary) return;
    do before = primary->references;
    while (before && InterlockedCompareExchange(&primary->references, before - 1, before) != before);
    if (before == 1) release_attachments(primary->context);
}

CUresult wrap_cuDevicePrimaryCtxRelease(struct cuDevicePrimaryCtxRelease_params *params)
{
    if (is_in_host_function()) return forward(&params->call);
    release_primary(primary_of(params->dev));
    return forward_end(&params->call, &params->dev);
}

CUresult wrap_cuDevicePrimaryCtxReset(struct cuDevicePrimaryCtxReset_params *params)
{
    if (is_in_host_function()) return forward(&params->call);
    if (primary_of(params->dev)) release_attachments(primary_of(params->dev)->context);
    return forward_end(&params->call, NULL);
}

CUresult wrap_cuGreenCtxCreate(struct cuGreenCtxCreate_params *params)
{
    struct primary *primary = primary_of(params->dev);
    CUresult result = forward(&params->call);
    struct green *green;

    if (result || !primary) return result;
    InterlockedIncrement(&primary->references);
    EnterCriticalSection(&lock);
    if ((green = map_add(&greens, (uintptr_t)*params->phCtx))) green->primary = primary;
    LeaveCriticalSection(&lock);
    return result;
}

CUresult wrap_cuGreenCtxDestroy(struct cuGreenCtxDestroy_params *params)
{
    struct green green;
    CUcontext context;

    if (is_in_host_function()) return forward(&params->call);
    EnterCriticalSection(&lock);
    map_remove(&greens, (uintptr_t)params->hCtx, &green);
    LeaveCriticalSection(&lock);
    if (green.handle && !driver_cuCtxFromGreenCtx(&context, green.handle)) release_attachments(context);
    release_primary(green.primary);
    return forward_end(&params->call, NULL);
}

/* Returns the new count, which is negative if the context had no added reference to remove. */
static int change_references(CUcontext context, int change)
{
    struct references before, *after;

    EnterCriticalSection(&lock);
    map_remove(&attached, (uintptr_t)context, &before);
    if (before.count + change > 0 && (after = map_add(&attached, (uintptr_t)context)))
        after->count = before.count + change;
    LeaveCriticalSection(&lock);
    return before.count + change;
}

CUresult wrap_cuCtxAttach(struct cuCtxAttach_params *params)
{
    CUresult result = forward(&params->call);

    if (!result) change_references(*params->pctx, 1);
    return result;
}

CUresult wrap_cuCtxDetach(struct cuCtxDetach_params *params)
{
    CUcontext current;
    bool is_last =
        !driver_cuCtxGetCurrent(&current) && current == params->ctx && change_references(current, -1) < 0;

    if (is_last && !is_primary(current)) release_attachments(current);
    return forward_end(&params->call, NULL);
}

CUresult wrap_cuCtxDestroy(struct cuCtxDestroy_params *params)
{
    if (is_in_host_function()) return forward(&params->call);
    change_references(params->ctx, INT_MIN);
    /* The driver refuses to destroy a primary context. */
    if (!is_primary(params->ctx)) release_attachments(params->ctx);
    return forward_end(&params->call, NULL);
}
