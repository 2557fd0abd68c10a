/* See resources.h. */

#include "resources.h"

#include <stdlib.h>

#include "tables/export_tables.h"

#define VALID_FLAGS (CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST | CU_GRAPHICS_REGISTER_FLAGS_TEXTURE_GATHER)

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct block_table registered; /* by handle; the size is the address of its struct */
static struct resource *orphans;      /* each with a reference */
static uint64_t last_handle = HANDLE_MARK << 48;

#define FOR_EACH_REGISTERED(each)                                                                            \
    for (size_t i = 0; i < registered.capacity; i++)                                                         \
        if (registered.entries[i].address && ((each) = (struct resource *)registered.entries[i].size))

CUresult reject(const struct call *call, CUresult error, const char *cause)
{
    ERR("%s: %s", function_of(call)->name, cause);
    return error;
}

CUresult reject_for_direct3d(const struct call *call, HRESULT failure)
{
    bool is_lost = failure == DXGI_ERROR_DEVICE_REMOVED || failure == DXGI_ERROR_DEVICE_RESET ||
                   failure == DXGI_ERROR_DEVICE_HUNG;

    if (failure == DIRECT3D_HAS_EXITED)
        return reject(call, CUDA_ERROR_DEINITIALIZED, "the process is exiting");
    ERR("%s: %s, with error %#lx", function_of(call)->name,
        is_lost ? "the Direct3D device is lost" : "Direct3D failed", failure);
    return failure == E_OUTOFMEMORY ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_UNKNOWN;
}

CUresult find_resource(const struct call *call, CUgraphicsResource handle, struct resource **resource)
{
    const struct block *entry;

    EnterCriticalSection(&lock);
    entry = block_table_find(&registered, (uintptr_t)handle);
    if ((*resource = entry ? (struct resource *)entry->size : NULL))
        InterlockedIncrement(&(*resource)->references);
    LeaveCriticalSection(&lock);
    if (*resource) return CUDA_SUCCESS;
    return reject(call, CUDA_ERROR_INVALID_HANDLE,
                  "the Direct3D resource was unregistered, or its context has ended");
}

void release_resource(struct resource *resource)
{
    bool has_context;

    if (InterlockedDecrement(&resource->references)) return;
    has_context = !resource->has_lost_context && !driver_cuCtxPushCurrent_v2(resource->context);
    close_mirror(&resource->mirror, has_context);
    if (has_context) driver_cuCtxPopCurrent_v2(NULL);
    close_staging(&resource->staging);
    free(resource);
}

CUresult claim_resource(const struct call *call, CUgraphicsResource handle, bool is_mapped,
                        struct resource **claimed)
{
    CUresult wrong_state = is_mapped ? CUDA_ERROR_NOT_MAPPED : CUDA_ERROR_ALREADY_MAPPED, result;
    struct resource *resource;
    const struct call *other;

    if ((result = find_resource(call, handle, &resource))) return result;
    if ((other =
             InterlockedCompareExchangePointer((void *volatile *)&resource->claimant, (void *)call, NULL)))
    {
        release_resource(resource);
        return other == call ? reject(call, CUDA_ERROR_INVALID_HANDLE, "a resource is in the list twice")
                             : reject(call, wrong_state, "another thread is changing the resource");
    }
    resource->next_claimed = *claimed;
    *claimed = resource;
    if (resource->is_mapped == is_mapped) return CUDA_SUCCESS;
    return reject(call, wrong_state, is_mapped ? "the resource is not mapped" : "the resource is mapped");
}

void release_claims(struct resource *claimed)
{
    for (struct resource *next; claimed; claimed = next)
    {
        next = claimed->next_claimed;
        InterlockedExchangePointer((void *volatile *)&claimed->claimant, NULL);
        release_resource(claimed);
    }
}

static void unlist(uint64_t handle)
{
    struct resource *resource;

    EnterCriticalSection(&lock);
    resource = (struct resource *)block_table_take(&registered, handle).size;
    LeaveCriticalSection(&lock);
    if (resource) release_resource(resource);
}

static void list_orphans(CUcontext context, bool has_ended, struct resource **list)
{
    struct resource *resource;

    EnterCriticalSection(&lock);
    FOR_EACH_REGISTERED (resource)
    {
        if (resource->context != context) continue;
        resource->has_lost_context |= has_ended;
        if (resource->is_orphan) continue;
        resource->is_orphan = true;
        InterlockedIncrement(&resource->references);
        resource->next_orphan = *list;
        *list = resource;
    }
    LeaveCriticalSection(&lock);
}

static void drop_orphans(struct resource *orphan)
{
    for (struct resource *next; orphan; orphan = next)
    {
        next = orphan->next_orphan;
        unlist(orphan->handle);
        release_resource(orphan);
    }
}

void drop_resources_of(CUcontext context)
{
    struct resource *doomed = NULL;

    list_orphans(context, false, &doomed);
    drop_orphans(doomed);
}

/* For an end that was not foreseen. The driver holds its locks here, so the release comes later. */
static void notice_context_end(CUcontext context, UNUSED void *key, UNUSED void *value)
{
    list_orphans(context, true, &orphans);
}

void drop_resources_without_context(void)
{
    struct resource *taken;

    EnterCriticalSection(&lock);
    taken = orphans;
    orphans = NULL;
    LeaveCriticalSection(&lock);
    drop_orphans(taken);
}

static CUresult watch_context(CUcontext context)
{
    const struct context_storage_table *storage;
    CUresult result;
    void *value;

    if ((result = get_context_storage(&storage)) || !storage->get(&value, context, &registered))
        return result;
    result = storage->put(context, &registered, &registered, notice_context_end);
    /* Another thread may have been first. */
    return storage->get(&value, context, &registered) ? result : CUDA_SUCCESS;
}

static CUresult list(const struct call *call, struct resource *resource, CUgraphicsResource *handle)
{
    const struct resource *other;
    bool is_known = false, is_added;

    EnterCriticalSection(&lock);
    FOR_EACH_REGISTERED (other)
        is_known |= other->staging.resource == resource->staging.resource &&
                    other->context == resource->context && !other->is_orphan;
    resource->handle = ++last_handle;
    is_added = !is_known && block_table_add(&registered, (struct block){.address = resource->handle,
                                                                        .size = (uintptr_t)resource});
    if (is_added) *handle = (CUgraphicsResource)resource->handle;
    LeaveCriticalSection(&lock);
    if (is_known) return reject(call, CUDA_ERROR_INVALID_HANDLE, "the resource is already registered");
    return is_added ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult open_resource(const struct call *call, struct resource *resource)
{
    const char *obstacle;
    HRESULT failure;

    if (!(resource->staging.resource = query_resource((void *)get_argument(call, ARG_DIRECT3D))))
        return reject(call, CUDA_ERROR_INVALID_HANDLE, "the object is no Direct3D 10 or 11 resource");
    if ((obstacle = read_shape(resource->staging.resource, &resource->shape)))
    {
        ERR("%s: the resource, of DXGI format %u, cannot be shared: %s", function_of(call)->name,
            resource->shape.format, obstacle);
        return CUDA_ERROR_UNKNOWN;
    }
    if ((failure = open_staging(&resource->staging, &resource->shape)))
        return reject_for_direct3d(call, failure);
    return open_mirror(&resource->mirror, &resource->shape, get_argument(call, ARG_FLAGS))
               ?: watch_context(resource->context);
}

CUresult register_resource(struct call *call)
{
    CUgraphicsResource *handle = (void *)get_argument(call, ARG_RESOURCE_OUT);
    struct resource *resource;
    CUcontext context;
    CUresult result;

    if (!handle) return reject(call, CUDA_ERROR_INVALID_VALUE, "there is no place for the handle");
    *handle = NULL;
    if ((result = driver_cuCtxGetCurrent(&context))) return result;
    if (!context) return reject(call, CUDA_ERROR_INVALID_CONTEXT, "no context is current");
    if (get_argument(call, ARG_FLAGS) & ~VALID_FLAGS)
        return reject(call, CUDA_ERROR_INVALID_VALUE, "the only flags are SURFACE_LDST and TEXTURE_GATHER");
    if (!(resource = calloc(1, sizeof(*resource)))) return CUDA_ERROR_OUT_OF_MEMORY;
    resource->context = context;
    resource->references = 1;
    if ((result = open_resource(call, resource)) || (result = list(call, resource, handle)))
        release_resource(resource);
    return result;
}

CUresult wrap_cuGraphicsUnregisterResource(struct cuGraphicsUnregisterResource_params *params)
{
    struct resource *claimed = NULL;
    CUresult result;

    if (!is_direct3d_handle(params->resource)) return forward(&params->call);
    if (!(result = claim_resource(&params->call, params->resource, false, &claimed))) unlist(claimed->handle);
    release_claims(claimed);
    return result;
}
