/* Counts what keeps a context alive, since the driver does not tell which release will be the last. */

#include "wrappers.h"

#include "direct3d/resources.h"

/* By device. A green context holds a reference too. */
static struct primary
{
    CUcontext volatile context;
    volatile LONG references;
} primaries[256];

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct block_table greens;      /* by handle; the tag is the device */
static struct block_table attachments; /* by context; the size is their number */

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

CUresult wrap_cuGreenCtxCreate(struct cuGreenCtxCreate_params *params)
{
    struct primary *primary = primary_of(&params->dev);
    CUresult result = forward(&params->call);

    if (result || !primary) return result;
    InterlockedIncrement(&primary->references);
    EnterCriticalSection(&lock);
    block_table_take(&greens, (uintptr_t)*params->phCtx);
    block_table_add(&greens, (struct block){.address = (uintptr_t)*params->phCtx, .tag = params->dev});
    LeaveCriticalSection(&lock);
    return result;
}

/* Returns the new number, which is negative if there was none to remove. */
static int64_t change_attachments(CUcontext context, int change)
{
    int64_t count;

    EnterCriticalSection(&lock);
    count = (int64_t)block_table_take(&attachments, (uintptr_t)context).size + change;
    if (count > 0)
        block_table_add(&attachments, (struct block){.address = (uintptr_t)context, .size = count});
    LeaveCriticalSection(&lock);
    return count;
}

CUresult wrap_cuCtxAttach(struct cuCtxAttach_params *params)
{
    CUresult result = forward(&params->call);

    if (!result) change_attachments(*params->pctx, 1);
    return result;
}

/* A program may release more often than it retained. */
static void release_primary(struct primary *primary)
{
    LONG before;

    do before = primary->references;
    while (before && InterlockedCompareExchange(&primary->references, before - 1, before) != before);
    if (before == 1) drop_resources_of(primary->context);
}

static void destroy_green(CUgreenCtx handle)
{
    struct block green;
    CUcontext context;

    EnterCriticalSection(&lock);
    green = block_table_take(&greens, (uintptr_t)handle);
    LeaveCriticalSection(&lock);
    if (!green.address) return;
    if (!driver_cuCtxFromGreenCtx(&context, handle)) drop_resources_of(context);
    release_primary(&primaries[green.tag]);
}

static void detach(CUcontext context)
{
    CUcontext current;

    if (driver_cuCtxGetCurrent(&current) || current != context) return;
    if (change_attachments(context, -1) >= 0) return;
    for (size_t i = 0; i < ARRAY_SIZE(primaries); i++)
        if (primaries[i].context == context) return;
    drop_resources_of(context);
}

static void destroy(CUcontext context)
{
    EnterCriticalSection(&lock);
    block_table_take(&attachments, (uintptr_t)context);
    LeaveCriticalSection(&lock);
    drop_resources_of(context);
}

void foresee_context_end(struct call *call)
{
    struct primary *primary;
    uint64_t handle;

    if ((primary = primary_of(argument_place(call, ARG_RELEASED)))) release_primary(primary);
    if ((primary = primary_of(argument_place(call, ARG_DEVICE)))) drop_resources_of(primary->context);
    if ((handle = get_argument(call, ARG_DESTROYED))) destroy((CUcontext)handle);
    if ((handle = get_argument(call, ARG_DETACHED))) detach((CUcontext)handle);
    if ((handle = get_argument(call, ARG_GREEN))) destroy_green((CUgreenCtx)handle);
}
