/* Creates a resource's CUDA buffer or arrays, and copies between them and pinned host memory. */

#include "cuda_copy.h"

#include <stdlib.h>
#include <string.h>

static CUresult create_arrays(const struct cuda_copy *copy, struct view *view)
{
    const struct shape *shape = &copy->resource->shape;
    CUDA_ARRAY3D_DESCRIPTOR array = {
        .Width = shape->width,
        .Height = shape->dimension == D3D11_RESOURCE_DIMENSION_TEXTURE1D ? 0 : shape->height,
        .Depth = shape->dimension == D3D11_RESOURCE_DIMENSION_TEXTURE3D ? shape->depth : 0,
        .Format = shape->array_format,
        .NumChannels = shape->channels,
        .Flags = copy->resource->register_flags & CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST
                     ? CUDA_ARRAY3D_SURFACE_LDST
                     : 0,
    };
    CUresult result = CUDA_SUCCESS;

    if (view->count < shape->layers)
    {
        array.Depth = shape->layers;
        if (shape->is_cube) array.Flags |= CUDA_ARRAY3D_CUBEMAP;
        if (!shape->is_cube || shape->layers > 6) array.Flags |= CUDA_ARRAY3D_LAYERED;
    }
    if (copy->resource->register_flags & CU_GRAPHICS_REGISTER_FLAGS_TEXTURE_GATHER && array.Height &&
        !array.Depth)
        array.Flags |= CUDA_ARRAY3D_TEXTURE_GATHER;
    for (UINT i = 0; i < view->count && !result; i++)
        result = driver_cuMipmappedArrayCreate(&view->arrays[i], &array, shape->levels);
    return result;
}

static CUresult copy_level(const struct cuda_copy *copy, CUarray array, struct level level, uint8_t *host,
                           bool to_gpu)
{
    CUDA_MEMCPY3D box = {.WidthInBytes = level.row_bytes, .Height = level.rows, .Depth = level.slices};

    box.srcMemoryType = to_gpu ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_ARRAY;
    box.dstMemoryType = to_gpu ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_HOST;
    box.srcArray = box.dstArray = array;
    box.srcHost = box.dstHost = host + level.offset;
    box.srcPitch = box.dstPitch = level.row_bytes;
    box.srcHeight = box.dstHeight = level.rows;
    return driver_cuMemcpy3DAsync_v2(&box, copy->resource->stream);
}

static CUresult copy_view(const struct cuda_copy *copy, const struct view *view, uint8_t *host, bool to_gpu)
{
    const struct shape *shape = &copy->resource->shape;
    CUresult result = CUDA_SUCCESS, waited;

    if (view->buffer)
        result = to_gpu
                     ? driver_cuMemcpyHtoDAsync_v2(view->buffer, host, shape->width, copy->resource->stream)
                     : driver_cuMemcpyDtoHAsync_v2(host, view->buffer, shape->width, copy->resource->stream);
    for (UINT i = 0; i < view->count * shape->levels && !result; i++)
    {
        struct level level = level_of(shape, i % shape->levels, i / shape->levels);
        CUarray array;

        level.slices *= shape->layers / view->count;
        result = driver_cuMipmappedArrayGetLevel(&array, view->arrays[i / shape->levels], i % shape->levels)
                     ?: copy_level(copy, array, level, host, to_gpu);
    }
    waited = driver_cuStreamSynchronize(copy->resource->stream);
    return result ?: waited;
}

static void free_view(struct view *view, bool has_context)
{
    if (!view) return;
    if (has_context && view->buffer) driver_cuMemFree_v2(view->buffer);
    for (UINT i = 0; has_context && i < view->count && view->arrays[i]; i++)
        driver_cuMipmappedArrayDestroy(view->arrays[i]);
    free(view);
}

static CUresult add_view(struct cuda_copy *copy, enum view_kind kind)
{
    const struct shape *shape = &copy->resource->shape;
    UINT count = is_buffer(shape) ? 0 : kind == WHOLE ? 1 : shape->layers;
    struct view *view = calloc(1, sizeof(*view) + count * sizeof(CUmipmappedArray));
    CUresult result = CUDA_ERROR_OUT_OF_MEMORY;

    if (view)
    {
        view->count = count;
        result = (count ? create_arrays(copy, view) : driver_cuMemAlloc_v2(&view->buffer, shape->width))
                     ?: copy_view(copy, view, copy->host, true);
    }
    if (result || InterlockedCompareExchangePointer((void *volatile *)&copy->views[kind], view, NULL))
        free_view(view, true);
    return result;
}

CUresult find_or_add_view(struct cuda_copy *copy, enum view_kind kind, const struct view **view)
{
    CUresult result;

    if (copy->resource->shape.layers == 1) kind = WHOLE;
    result = copy->views[kind] ? CUDA_SUCCESS : add_view(copy, kind);
    *view = copy->views[kind];
    return result;
}

CUresult open_cuda_copy(struct cuda_copy *copy, const struct resource *resource)
{
    size_t size = bytes_of(&resource->shape);
    struct cuMemHostAlloc_params pinning = {
        .call.id = call_cuMemHostAlloc, .pp = (void **)&copy->host, .bytesize = size};
    CUresult result;

    copy->resource = resource;
    if ((result = forward_pinning(&pinning.call))) return result;
    memset(copy->host, 0, size);
    if (resource->shape.layers == 1) return add_view(copy, WHOLE);
    return (copy->both_views = malloc(2 * size)) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

void close_cuda_copy(struct cuda_copy *copy, bool has_context)
{
    struct cuMemFreeHost_params unpinning = {.call.id = call_cuMemFreeHost, .p = copy->host};

    for (int kind = 0; kind < VIEW_KINDS; kind++) free_view(copy->views[kind], has_context);
    if (has_context && copy->host) forward_unpinning(&unpinning.call);
    free(copy->both_views);
}

/* Two views must start out equal to the host's copy, or a merge could not tell which one was written. */
CUresult fill_views(const struct cuda_copy *copy, bool is_discarded)
{
    CUresult result = CUDA_SUCCESS;

    if (is_discarded && !(copy->views[WHOLE] && copy->views[BY_LAYER])) return CUDA_SUCCESS;
    for (int kind = 0; kind < VIEW_KINDS && !result; kind++)
        if (copy->views[kind]) result = copy_view(copy, copy->views[kind], copy->host, true);
    return result;
}

CUresult read_views(const struct cuda_copy *copy)
{
    const struct view *whole = copy->views[WHOLE], *by_layer = copy->views[BY_LAYER];
    size_t size = bytes_of(&copy->resource->shape);
    uint8_t *host = copy->host, *of_whole = copy->both_views, *of_layers;
    CUresult result;

    if (!whole && !by_layer) return CUDA_SUCCESS;
    if (!whole || !by_layer) return copy_view(copy, whole ?: by_layer, host, false);
    of_layers = of_whole + size;
    if ((result = copy_view(copy, whole, of_whole, false)) ||
        (result = copy_view(copy, by_layer, of_layers, false)))
        return result;
    for (size_t i = 0; i < size; i++) host[i] = of_layers[i] != host[i] ? of_layers[i] : of_whole[i];
    return CUDA_SUCCESS;
}
