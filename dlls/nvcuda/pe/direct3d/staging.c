/* Reads and writes a Direct3D resource through a staging resource, which the CPU can map. */

#include "staging.h"

#include <string.h>

#include "base/com.h"

static HRESULT create_copy(ID3D11Device *device, const struct shape *shape, void *copy)
{
    /* Wine 8 never frees a texture that is only for reading. */
    UINT access = D3D11_CPU_ACCESS_READ | D3D11_CPU_ACCESS_WRITE;

#define STAGING .Usage = D3D11_USAGE_STAGING, .CPUAccessFlags = access
#define TEXTURE STAGING, .Format = shape->format, .MipLevels = shape->levels, .Width = shape->width
    D3D11_BUFFER_DESC buffer = {STAGING, .ByteWidth = shape->width};
    D3D11_TEXTURE1D_DESC line = {TEXTURE, .ArraySize = shape->layers};
    D3D11_TEXTURE2D_DESC plane = {TEXTURE, .Height = shape->height, .ArraySize = shape->layers,
                                  .SampleDesc.Count = 1};
    D3D11_TEXTURE3D_DESC volume = {TEXTURE, .Height = shape->height, .Depth = shape->depth};

    switch (shape->dimension)
    {
    case D3D11_RESOURCE_DIMENSION_BUFFER: return ID3D11Device_CreateBuffer(device, &buffer, NULL, copy);
    case D3D11_RESOURCE_DIMENSION_TEXTURE1D: return ID3D11Device_CreateTexture1D(device, &line, NULL, copy);
    case D3D11_RESOURCE_DIMENSION_TEXTURE2D: return ID3D11Device_CreateTexture2D(device, &plane, NULL, copy);
    default: return ID3D11Device_CreateTexture3D(device, &volume, NULL, copy);
    }
}

HRESULT open_staging(struct staging *staging, ID3D11Resource *resource, const struct shape *shape)
{
    HRESULT result;

    staging->resource = resource;
    ID3D11Resource_GetDevice(resource, &staging->device);
    ID3D11Device_GetImmediateContext(staging->device, &staging->immediate);
    if ((result = check_device(staging)) ||
        (result =
             ID3D11Device_QueryInterface(staging->device, &IID_ID3D10Multithread, (void **)&staging->guard)))
        return result;
    /* Programs map on one thread and render on another, not knowing that a map uses the immediate context. */
    ID3D10Multithread_SetMultithreadProtected(staging->guard, TRUE);
    return create_copy(staging->device, shape, &staging->copy);
}

void close_staging(struct staging *staging)
{
    void *held[] = {staging->copy, staging->guard, staging->immediate, staging->device};

    for (size_t i = 0; i < ARRAY_SIZE(held); i++) release_object(held[i]);
}

HRESULT check_device(const struct staging *staging)
{
    return can_use_direct3d() ? ID3D11Device_GetDeviceRemovedReason(staging->device) : DIRECT3D_HAS_EXITED;
}

/* A predicate is the only state that affects a copy. */
struct predication
{
    ID3D11Predicate *predicate;
    BOOL value;
};

static struct predication enter_device(const struct staging *staging)
{
    struct predication saved = {0};

    ID3D10Multithread_Enter(staging->guard);
    ID3D11DeviceContext_GetPredication(staging->immediate, &saved.predicate, &saved.value);
    if (saved.predicate) ID3D11DeviceContext_SetPredication(staging->immediate, NULL, FALSE);
    return saved;
}

static void leave_device(const struct staging *staging, struct predication saved)
{
    if (saved.predicate)
    {
        ID3D11DeviceContext_SetPredication(staging->immediate, saved.predicate, saved.value);
        ID3D11Predicate_Release(saved.predicate);
    }
    ID3D10Multithread_Leave(staging->guard);
}

static struct level subresource(const struct shape *shape, UINT index)
{
    return level_of(shape, index % shape->levels, index / shape->levels);
}

static HRESULT copy_rows(const struct staging *staging, const struct shape *shape, uint8_t *host,
                         D3D11_MAP way)
{
    for (UINT i = 0; i < shape->layers * shape->levels; i++)
    {
        struct level level = subresource(shape, i);
        D3D11_MAPPED_SUBRESOURCE mapped;
        HRESULT result = ID3D11DeviceContext_Map(staging->immediate, staging->copy, i, way, 0, &mapped);

        if (FAILED(result)) return result;
        for (size_t row = 0; row < level.slices * level.rows; row++)
        {
            uint8_t *ours = host + level.offset + row * level.row_bytes;
            uint8_t *theirs = (uint8_t *)mapped.pData + row / level.rows * mapped.DepthPitch +
                              row % level.rows * mapped.RowPitch;

            memcpy(way == D3D11_MAP_READ ? ours : theirs, way == D3D11_MAP_READ ? theirs : ours,
                   level.row_bytes);
        }
        ID3D11DeviceContext_Unmap(staging->immediate, staging->copy, i);
    }
    return S_OK;
}

HRESULT read_resource(const struct staging *staging, const struct shape *shape, uint8_t *host)
{
    struct predication saved = enter_device(staging);
    HRESULT result;

    ID3D11DeviceContext_CopyResource(staging->immediate, staging->copy, staging->resource);
    result = copy_rows(staging, shape, host, D3D11_MAP_READ);
    leave_device(staging, saved);
    return result;
}

HRESULT write_resource(const struct staging *staging, const struct shape *shape, uint8_t *host)
{
    struct predication saved = enter_device(staging);
    HRESULT result = S_OK;

    /* UpdateSubresource never waits for the last frame, but works only with this usage. */
    if (shape->usage == D3D11_USAGE_DEFAULT)
        for (UINT i = 0; i < shape->layers * shape->levels; i++)
        {
            struct level level = subresource(shape, i);

            ID3D11DeviceContext_UpdateSubresource(staging->immediate, staging->resource, i, NULL,
                                                  host + level.offset, level.row_bytes,
                                                  level.row_bytes * level.rows);
        }
    else if (!(result = copy_rows(staging, shape, host, D3D11_MAP_WRITE)))
        ID3D11DeviceContext_CopyResource(staging->immediate, staging->resource, staging->copy);
    /* Otherwise another device that shares the resource would read the old pixels. */
    ID3D11DeviceContext_Flush(staging->immediate);
    leave_device(staging, saved);
    return result;
}
