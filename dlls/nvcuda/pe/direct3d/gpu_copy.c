/* The back end that stays on the GPU: Direct3D copies to and from a second texture, whose memory CUDA
 * imports.
 *
 * The CPU orders the two APIs. A shared fence could, but a kernel that fails would never signal it, and the
 * Direct3D device would wait for ever. */

#include <stdlib.h>

#include "backend.h"
#include "base/com.h"
#include "external/external.h"

/* Older headers have 1 for D3D11_FENCE_FLAG_NONE, which DXVK reports as an error. */
#define NO_FENCE_FLAGS 0

struct gpu_copy
{
    ID3D11Resource *shared;
    ID3D11DeviceContext4 *immediate;
    /* It reaches the value when Direct3D has finished with the shared texture. */
    ID3D11Fence *fence;
    UINT64 value;
    /* With one layer, the views are the shared texture. With more they need memory of their own, and are
     * copied to and from this array. */
    CUexternalMemory memory;
    CUmipmappedArray array;
};

static CUresult decline(const char *cause)
{
    WARN("a Direct3D resource will be copied through host memory, since %s", cause);
    return CUDA_ERROR_NOT_SUPPORTED;
}

static bool create_fence(const struct source *source, struct gpu_copy *copy)
{
    ID3D11Device5 *device = NULL;
    bool is_made =
        !ID3D11DeviceContext_QueryInterface(source->immediate, &IID_ID3D11DeviceContext4,
                                            (void **)&copy->immediate) &&
        !ID3D11Device_QueryInterface(source->device, &IID_ID3D11Device5, (void **)&device) &&
        !ID3D11Device5_CreateFence(device, 0, NO_FENCE_FLAGS, &IID_ID3D11Fence, (void **)&copy->fence);

    release_object(device);
    return is_made;
}

static HANDLE share(ID3D11Resource *texture)
{
    IDXGIResource1 *resource = NULL;
    HANDLE handle;
    bool is_shared = !ID3D11Resource_QueryInterface(texture, &IID_IDXGIResource1, (void **)&resource) &&
                     !IDXGIResource1_CreateSharedHandle(resource, NULL, GENERIC_ALL, NULL, &handle);

    release_object(resource);
    return is_shared ? handle : NULL;
}

static CUresult import_texture(struct resource *resource, HANDLE handle)
{
    const struct shape *shape = &resource->shape;
    UINT layers = shape->layers > 1 ? shape->layers : 0;
    CUDA_ARRAY3D_DESCRIPTOR array = describe_array(shape, layers);
    struct gpu_copy *copy = resource->state;
    struct shape in_vulkan = *shape;
    CUexternalMemory memory;
    CUresult result;
    size_t size;

    in_vulkan.levels = levels_in_vulkan(&array, shape->levels);
    if ((result = measure_array(&size, &in_vulkan, layers)) ||
        (result = import_shared_texture(&memory, handle, size, CUDA_EXTERNAL_MEMORY_DEDICATED)))
        return result;
    if (!layers) return create_views_in(&resource->views, shape, memory);
    copy->memory = memory;
    return map_array(&copy->array, &in_vulkan, layers, memory, 0)
               ?: create_views(&resource->views, shape, resource->stream);
}

/* Also flushes, so that another device that shares the program's resource gets its new pixels. */
static void signal_and_leave(const struct resource *resource, struct predication saved)
{
    struct gpu_copy *copy = resource->state;

    ID3D11DeviceContext4_Signal(copy->immediate, copy->fence, ++copy->value);
    ID3D11DeviceContext4_Flush(copy->immediate);
    leave_device(&resource->source, saved);
}

static HRESULT wait_for_direct3d(const struct gpu_copy *copy)
{
    return ID3D11Fence_SetEventOnCompletion(copy->fence, copy->value, NULL);
}

static CUresult write_by_direct3d(void *target, const struct last_row *row)
{
    const struct resource *resource = target;
    const struct gpu_copy *copy = resource->state;
    UINT size = row->extent.row_bytes;
    D3D11_BOX box = {0, row->y, row->z, size / resource->shape.texel_bytes, row->y + 1, row->z + 1};
    struct predication saved = enter_device(&resource->source);

    ID3D11DeviceContext4_UpdateSubresource(copy->immediate, copy->shared,
                                           row->layer * resource->shape.levels + row->level, &box,
                                           row->texels, size, size);
    signal_and_leave(resource, saved);
    return wait_for_direct3d(copy) ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

static CUresult open_gpu_copy(UNUSED const struct call *call, struct resource *resource)
{
    const struct shape *shape = &resource->shape;
    struct gpu_copy *copy;
    CUresult result;
    HANDLE handle;

    if (is_buffer(shape)) return decline("Direct3D shares no buffers");
    if (shape->has_chroma) return decline("CUDA cannot map a shared texture's second plane");
    if (!can_import_shared_objects()) return decline("this Wine cannot share GPU memory");
    if (!(copy = resource->state = calloc(1, sizeof(*copy)))) return CUDA_ERROR_OUT_OF_MEMORY;
    if (!create_fence(&resource->source, copy) ||
        create_copy(&resource->source, shape, SHARED_COPY, &copy->shared) || !(handle = share(copy->shared)))
        return decline("its device cannot share such a texture");
    result = import_texture(resource, handle);
    CloseHandle(handle);
    if (result) return decline("CUDA cannot import a shared texture");
    if (!sees_writes(shape, copy->array ?: resource->views.whole, resource->stream, write_by_direct3d,
                     resource))
        return decline("CUDA and Direct3D lay out such a texture differently");
    return CUDA_SUCCESS;
}

static void close_gpu_copy(struct resource *resource)
{
    struct gpu_copy *copy = resource->state;

    if (!copy) return;
    if (!resource->has_lost_context && copy->array) driver_cuMipmappedArrayDestroy(copy->array);
    if (!resource->has_lost_context && copy->memory) driver_cuDestroyExternalMemory(copy->memory);
    release_object(copy->shared);
    release_object(copy->fence);
    release_object(copy->immediate);
    free(copy);
}

static CUresult copy_layers(const struct resource *resource, enum copy_way way)
{
    struct place shared = {.array = ((const struct gpu_copy *)resource->state)->array};

    if (!shared.array) return CUDA_SUCCESS;
    return copy_views(&resource->views, &resource->shape, way, shared, resource->stream);
}

static CUresult copy_in(const struct call *call, struct resource *resource)
{
    const struct gpu_copy *copy = resource->state;
    struct predication saved;

    /* The last unmap's copy may still be reading. */
    if (is_discarded(resource)) return direct3d_result(call, wait_for_direct3d(copy));
    saved = enter_device(&resource->source);
    copy_from_source(&resource->source, copy->shared);
    signal_and_leave(resource, saved);
    return direct3d_result(call, wait_for_direct3d(copy)) ?: copy_layers(resource, TO_VIEWS);
}

static CUresult copy_out(UNUSED const struct call *call, struct resource *resource)
{
    const struct gpu_copy *copy = resource->state;
    CUresult result = copy_layers(resource, FROM_VIEWS);
    struct predication saved;

    if (result) return result;
    saved = enter_device(&resource->source);
    ID3D11DeviceContext4_CopyResource(copy->immediate, resource->source.resource, copy->shared);
    signal_and_leave(resource, saved);
    return CUDA_SUCCESS;
}

const struct backend gpu_copy_backend = {open_gpu_copy, close_gpu_copy, copy_in, copy_out};
