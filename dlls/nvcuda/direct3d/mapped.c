/* The pointers and arrays of a mapped resource. They stay the same from map to map. */

#include "resources.h"

typedef CUresult (*getter)(struct call *call, struct resource *resource);

static CUresult ask_mapped(struct call *call, CUgraphicsResource handle, bool as_buffer, getter get)
{
    struct resource *resource;
    CUresult result;

    if (!is_direct3d_handle(handle)) return forward(call);
    if ((result = find_resource(call, handle, &resource))) return result;
    if (!resource->is_mapped)
        result = reject(call, CUDA_ERROR_NOT_MAPPED, "the resource is not mapped");
    else if (as_buffer != is_buffer(&resource->shape))
        result = as_buffer ? reject(call, CUDA_ERROR_NOT_MAPPED_AS_POINTER, "the resource is a texture")
                           : reject(call, CUDA_ERROR_NOT_MAPPED_AS_ARRAY, "the resource is a buffer");
    else if (!(result = driver_cuCtxPushCurrent_v2(resource->context)))
    {
        result = get(call, resource);
        driver_cuCtxPopCurrent_v2(NULL);
    }
    release_resource(resource);
    return result;
}

static CUresult get_pointer(struct call *call, struct resource *resource)
{
    const struct cuGraphicsResourceGetMappedPointer_v2_params *params = (const void *)call;

    if (params->pDevPtr) *params->pDevPtr = resource->mirror.views[WHOLE]->buffer;
    if (params->pSize) *params->pSize = resource->shape.width;
    return CUDA_SUCCESS;
}

CUresult
wrap_cuGraphicsResourceGetMappedPointer_v2(struct cuGraphicsResourceGetMappedPointer_v2_params *params)
{
    return ask_mapped(&params->call, params->resource, true, get_pointer);
}

static CUresult get_short_pointer(struct call *call, UNUSED struct resource *resource)
{
    return reject(call, CUDA_ERROR_INVALID_CONTEXT, "the pointer does not fit this form's 32 bits");
}

CUresult wrap_cuGraphicsResourceGetMappedPointer(struct cuGraphicsResourceGetMappedPointer_params *params)
{
    return ask_mapped(&params->call, params->resource, true, get_short_pointer);
}

static CUresult get_subresource(struct call *call, struct resource *resource)
{
    const struct cuGraphicsSubResourceGetMappedArray_params *params = (const void *)call;
    const struct view *view;

    if (!params->pArray) return reject(call, CUDA_ERROR_INVALID_VALUE, "there is no place for the array");
    if (params->arrayIndex >= resource->shape.layers || params->mipLevel >= resource->shape.levels)
        return reject(call, CUDA_ERROR_INVALID_VALUE, "the texture has no such layer or level");
    return get_view(&resource->mirror, BY_LAYER, &view)
               ?: driver_cuMipmappedArrayGetLevel(params->pArray, view->arrays[params->arrayIndex],
                                                  params->mipLevel);
}

CUresult wrap_cuGraphicsSubResourceGetMappedArray(struct cuGraphicsSubResourceGetMappedArray_params *params)
{
    return ask_mapped(&params->call, params->resource, false, get_subresource);
}

static CUresult get_whole(struct call *call, struct resource *resource)
{
    const struct cuGraphicsResourceGetMappedMipmappedArray_params *params = (const void *)call;
    const struct view *view;
    CUresult result;

    if (!params->pMipmappedArray)
        return reject(call, CUDA_ERROR_INVALID_VALUE, "there is no place for the array");
    if (!(result = get_view(&resource->mirror, WHOLE, &view))) *params->pMipmappedArray = view->arrays[0];
    return result;
}

CUresult wrap_cuGraphicsResourceGetMappedMipmappedArray(
    struct cuGraphicsResourceGetMappedMipmappedArray_params *params)
{
    return ask_mapped(&params->call, params->resource, false, get_whole);
}
