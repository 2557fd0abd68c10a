/* See mirror.h. */

#include "mirror.h"

#include <stdlib.h>
#include <string.h>

static CUresult create_arrays(const struct mirror *mirror, struct view *view)
{
    const struct shape *shape = mirror->shape;
    CUDA_ARRAY3D_DESCRIPTOR array = {
        .Width = shape->width,
        .Height = shape->dimension == D3D11_RESOURCE_DIMENSION_TEXTURE1D ? 0 : shape->height,
        .Depth = shape->dimension == D3D11_RESOURCE_DIMENSION_TEXTURE3D ? shape->depth : 0,
        .Format = shape->array_format,
        .NumChannels = shape->channels,
        .Flags = mirror->flags & CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST ? CUDA_ARRAY3D_SURFACE_LDST : 0,
    };
    CUresult result = CUDA_SUCCESS;

    if (view->count < shape->layers)
    {
        array.Depth = shape->layers;
        if (shape->is_cube) array.Flags |= CUDA_ARRAY3D_CUBEMAP;
        if (!shape->is_cube || shape->layers > 6) array.Flags |= CUDA_ARRAY3D_LAYERED;
    }
    if (mirror->flags & CU_GRAPHICS_REGISTER_FLAGS_TEXTURE_GATHER && array.Height && !array.Depth)
        array.Flags |= CUDA_ARRAY3D_TEXTURE_GATHER;
    for (UINT i = 0; i < view->count && !result; i++)
        result = driver_cuMipmappedArrayCreate(&view->arrays[i], &array, shape->levels);
    return result;
}

static CUresult copy_level(const struct mirror *mirror, CUarray array, struct level level, uint8_t *host,
                           bool to_gpu)
{
    CUDA_MEMCPY3D copy = {.WidthInBytes = level.row_bytes, .Height = level.rows, .Depth = level.slices};

    copy.srcMemoryType = to_gpu ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_ARRAY;
    copy.dstMemoryType = to_gpu ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_HOST;
    copy.srcArray = copy.dstArray = array;
    copy.srcHost = copy.dstHost = host + level.offset;
    copy.srcPitch = copy.dstPitch = level.row_bytes;
    copy.srcHeight = copy.dstHeight = level.rows;
    return driver_cuMemcpy3DAsync_v2(&copy, mirror->stream);
}

static CUresult copy_view(const struct mirror *mirror, const struct view *view, uint8_t *host, bool to_gpu)
{
    const struct shape *shape = mirror->shape;
    CUresult result = CUDA_SUCCESS, waited;

    if (view->buffer)
        result = to_gpu ? driver_cuMemcpyHtoDAsync_v2(view->buffer, host, shape->width, mirror->stream)
                        : driver_cuMemcpyDtoHAsync_v2(host, view->buffer, shape->width, mirror->stream);
    for (UINT i = 0; i < view->count * shape->levels && !result; i++)
    {
        struct level level = level_of(shape, i % shape->levels, i / shape->levels);
        CUarray array;

        level.slices *= shape->layers / view->count;
        result = driver_cuMipmappedArrayGetLevel(&array, view->arrays[i / shape->levels], i % shape->levels)
                     ?: copy_level(mirror, array, level, host, to_gpu);
    }
    waited = driver_cuStreamSynchronize(mirror->stream);
    return result ?: waited;
}

static void free_view(struct view *view, bool has_context)
{
    if (!view) return;
    if (has_context && view->buffer) driver_cuMemFree_v2(view->buffer);
    for (UINT i = 0; has_context && i < view->count && view->arrays[i]; i++)
        driver_cuMipmappedArrayDestroy(view->arrays[i]);
    free(view->result);
    free(view);
}

static CUresult add_view(struct mirror *mirror, enum view_kind kind)
{
    const struct shape *shape = mirror->shape;
    UINT count = is_buffer(shape) ? 0 : kind == WHOLE ? 1 : shape->layers;
    struct view *view = calloc(1, sizeof(*view) + count * sizeof(CUmipmappedArray));
    CUresult result = CUDA_ERROR_OUT_OF_MEMORY;

    if (view && (shape->layers == 1 || (view->result = malloc(bytes_of(shape)))))
    {
        view->count = count;
        result = (count ? create_arrays(mirror, view) : driver_cuMemAlloc_v2(&view->buffer, shape->width))
                     ?: copy_view(mirror, view, mirror->host, true);
    }
    if (result || InterlockedCompareExchangePointer((void *volatile *)&mirror->views[kind], view, NULL))
        free_view(view, true);
    return result;
}

CUresult get_view(struct mirror *mirror, enum view_kind kind, const struct view **view)
{
    CUresult result;

    if (mirror->shape->layers == 1) kind = WHOLE;
    result = mirror->views[kind] ? CUDA_SUCCESS : add_view(mirror, kind);
    *view = mirror->views[kind];
    return result;
}

CUresult open_mirror(struct mirror *mirror, const struct shape *shape, unsigned int flags)
{
    struct cuMemHostAlloc_params pinning = {
        .call.id = call_cuMemHostAlloc, .pp = (void **)&mirror->host, .bytesize = bytes_of(shape)};
    CUresult result;

    *mirror = (struct mirror){.shape = shape, .flags = flags};
    if ((result = driver_cuStreamCreate(&mirror->stream, CU_STREAM_NON_BLOCKING)) ||
        (result = forward_pinning(&pinning.call)))
        return result;
    memset(mirror->host, 0, pinning.bytesize);
    return shape->layers == 1 ? add_view(mirror, WHOLE) : CUDA_SUCCESS;
}

void close_mirror(struct mirror *mirror, bool has_context)
{
    struct cuMemFreeHost_params unpinning = {.call.id = call_cuMemFreeHost, .p = mirror->host};

    for (int kind = 0; kind < VIEW_KINDS; kind++) free_view(mirror->views[kind], has_context);
    if (has_context && mirror->host) forward_unpinning(&unpinning.call);
    if (has_context && mirror->stream) driver_cuStreamDestroy_v2(mirror->stream);
}

static bool has_both_views(const struct mirror *mirror)
{
    return mirror->views[WHOLE] && mirror->views[BY_LAYER];
}

/* Two views must start out equal to the host's copy, or a merge could not tell which one was written. */
CUresult fill_views(const struct mirror *mirror, bool is_discarded)
{
    CUresult result = CUDA_SUCCESS;

    if (is_discarded && !has_both_views(mirror)) return CUDA_SUCCESS;
    for (int kind = 0; kind < VIEW_KINDS && !result; kind++)
        if (mirror->views[kind]) result = copy_view(mirror, mirror->views[kind], mirror->host, true);
    return result;
}

CUresult read_views(const struct mirror *mirror)
{
    const struct view *whole = mirror->views[WHOLE], *by_layer = mirror->views[BY_LAYER];
    size_t size = bytes_of(mirror->shape);
    uint8_t *host = mirror->host;
    CUresult result;

    if (!whole && !by_layer) return CUDA_SUCCESS;
    if (!whole || !by_layer) return copy_view(mirror, whole ?: by_layer, host, false);
    if ((result = copy_view(mirror, whole, whole->result, false)) ||
        (result = copy_view(mirror, by_layer, by_layer->result, false)))
        return result;
    for (size_t i = 0; i < size; i++)
        host[i] = by_layer->result[i] != host[i] ? by_layer->result[i] : whole->result[i];
    return CUDA_SUCCESS;
}
