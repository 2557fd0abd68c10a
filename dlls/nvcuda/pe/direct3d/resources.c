/* Registers and unregisters Direct3D resources, and counts the references to them. */

#include "resources.h"

#include <stdlib.h>

#include "base/com.h"
#include "contexts/attachments.h"

#define VALID_FLAGS (CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST | CU_GRAPHICS_REGISTER_FLAGS_TEXTURE_GATHER)

struct registration
{
    uint64_t handle;
    struct resource *resource;
};

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct map registered = MAP_OF(struct registration);
static uint64_t last_handle = HANDLE_MARK << 48;

CUresult find_resource(const struct call *call, CUgraphicsResource handle, struct resource **resource)
{
    const struct registration *entry;

    release_late_attachments();
    EnterCriticalSection(&lock);
    entry = map_find(&registered, (uintptr_t)handle);
    if ((*resource = entry ? entry->resource : NULL)) InterlockedIncrement(&(*resource)->references);
    LeaveCriticalSection(&lock);
    if (*resource) return CUDA_SUCCESS;
    return reject(call, CUDA_ERROR_INVALID_HANDLE,
                  "the Direct3D resource was unregistered, or its context has ended");
}

void release_resource(struct resource *resource)
{
    if (InterlockedDecrement(&resource->references)) return;
    resource->has_lost_context = resource->has_lost_context || driver_cuCtxPushCurrent_v2(resource->context);
    if (resource->backend) resource->backend->close(resource);
    if (!resource->has_lost_context && resource->stream) driver_cuStreamDestroy_v2(resource->stream);
    if (!resource->has_lost_context) driver_cuCtxPopCurrent_v2(NULL);
    release_object(resource->direct3d);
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

static void unregister(void *handle, bool has_context)
{
    struct registration entry;

    EnterCriticalSection(&lock);
    map_remove(&registered, (uintptr_t)handle, &entry);
    LeaveCriticalSection(&lock);
    if (!entry.resource) return;
    if (!has_context) entry.resource->has_lost_context = true;
    release_resource(entry.resource);
}

/* Takes over the caller's reference. */
static CUresult add_registration(const struct call *call, struct resource *resource,
                                 CUgraphicsResource *handle)
{
    struct registration *entry;
    CUresult result;
    void *own;

    EnterCriticalSection(&lock);
    own = (void *)(resource->handle = ++last_handle);
    if ((entry = map_add(&registered, resource->handle))) entry->resource = resource;
    LeaveCriticalSection(&lock);
    if (!entry)
    {
        release_resource(resource);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    if ((result = attach_to_context(resource->context, resource->direct3d, own, unregister)))
        unregister(own, true);
    else
        *handle = own;
    return result == CUDA_ERROR_ALREADY_ACQUIRED
               ? reject(call, CUDA_ERROR_INVALID_HANDLE, "the resource is already registered")
               : result;
}

/* Wine's and DXVK's resources of Direct3D 10 have Direct3D 11's interface too. */
static CUresult open_resource(const struct call *call, struct resource *resource, IUnknown *object)
{
    const char *obstacle;

    if (!IS_READABLE(object) || !IS_READABLE(object->lpVtbl) ||
        FAILED(IUnknown_QueryInterface(object, &IID_ID3D11Resource, (void **)&resource->direct3d)))
        return reject(call, CUDA_ERROR_INVALID_HANDLE, "the object is not a Direct3D 10 or 11 resource");
    if ((obstacle = read_shape(resource->direct3d, &resource->shape)))
        return reject(call, CUDA_ERROR_UNKNOWN, "the resource, of DXGI format %u, cannot be shared: %s",
                      resource->shape.format, obstacle);
    resource->backend = &host_copy_backend;
    return driver_cuStreamCreate(&resource->stream, CU_STREAM_NON_BLOCKING)
               ?: resource->backend->open(call, resource);
}

CUresult register_resource(struct call *call, CUgraphicsResource *handle, void *object, unsigned int flags)
{
    struct resource *resource;
    CUcontext context;
    CUresult result;

    if (!handle) return reject(call, CUDA_ERROR_INVALID_VALUE, "pCudaResource is NULL");
    *handle = NULL;
    if ((result = driver_cuCtxGetCurrent(&context))) return result;
    if (!context) return reject(call, CUDA_ERROR_INVALID_CONTEXT, "no context is current");
    if (flags & ~VALID_FLAGS)
        return reject(call, CUDA_ERROR_INVALID_VALUE, "the only flags are SURFACE_LDST and TEXTURE_GATHER");
    if (!(resource = calloc(1, sizeof(*resource)))) return CUDA_ERROR_OUT_OF_MEMORY;
    *resource = (struct resource){.context = context, .register_flags = flags, .references = 1};
    if (!(result = open_resource(call, resource, object))) return add_registration(call, resource, handle);
    release_resource(resource);
    return result;
}

void unregister_resource(const struct resource *resource)
{
    detach_from_context(resource->context, resource->direct3d);
    unregister((void *)resource->handle, true);
}
