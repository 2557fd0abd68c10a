/* Reads a Direct3D resource's size and format, and lays out its copy on the host. */

#include "shape.h"

#define FORMAT(name, type, bytes, channels)                                                                  \
    [DXGI_FORMAT_##name] = {CU_AD_FORMAT_##type, channels, (bytes) * (channels)}
#define INTEGERS(name, bits, channels)                                                                       \
    FORMAT(name##_UINT, UNSIGNED_INT##bits, (bits) / 8, channels),                                           \
        FORMAT(name##_SINT, SIGNED_INT##bits, (bits) / 8, channels)
#define INTEGERS_AND_NORMS(name, bits, channels)                                                             \
    INTEGERS(name, bits, channels), FORMAT(name##_UNORM, UNSIGNED_INT##bits, (bits) / 8, channels),          \
        FORMAT(name##_SNORM, SIGNED_INT##bits, (bits) / 8, channels)

/* The formats that NVIDIA documents as shareable. */
static const struct
{
    CUarray_format array_format;
    uint8_t channels, texel_bytes;
} formats[] = {
    INTEGERS_AND_NORMS(R8, 8, 1),
    INTEGERS_AND_NORMS(R8G8, 8, 2),
    INTEGERS_AND_NORMS(R8G8B8A8, 8, 4),
    INTEGERS_AND_NORMS(R16, 16, 1),
    INTEGERS_AND_NORMS(R16G16, 16, 2),
    INTEGERS_AND_NORMS(R16G16B16A16, 16, 4),
    INTEGERS(R32, 32, 1),
    INTEGERS(R32G32, 32, 2),
    INTEGERS(R32G32B32A32, 32, 4),
    FORMAT(R16_FLOAT, HALF, 2, 1),
    FORMAT(R16G16_FLOAT, HALF, 2, 2),
    FORMAT(R16G16B16A16_FLOAT, HALF, 2, 4),
    FORMAT(R32_FLOAT, FLOAT, 4, 1),
    FORMAT(R32G32_FLOAT, FLOAT, 4, 2),
    FORMAT(R32G32B32A32_FLOAT, FLOAT, 4, 4),
    FORMAT(A8_UNORM, UNSIGNED_INT8, 1, 1),
    FORMAT(R8G8B8A8_UNORM_SRGB, UNSIGNED_INT8, 1, 4),
    FORMAT(B8G8R8A8_UNORM, UNSIGNED_INT8, 1, 4),
    FORMAT(B8G8R8X8_UNORM, UNSIGNED_INT8, 1, 4),
};

const char *read_shape(ID3D11Resource *resource, struct shape *shape)
{
    D3D11_RESOURCE_DIMENSION dimension;
    D3D11_BUFFER_DESC buffer;
    D3D11_TEXTURE1D_DESC line;
    D3D11_TEXTURE2D_DESC plane;
    D3D11_TEXTURE3D_DESC volume;

#define SHAPE(description, ...)                                                                              \
    (struct shape){.dimension = dimension, .usage = (description).Usage, __VA_ARGS__}
    ID3D11Resource_GetType(resource, &dimension);
    switch (dimension)
    {
    case D3D11_RESOURCE_DIMENSION_BUFFER:
        ID3D11Buffer_GetDesc((ID3D11Buffer *)resource, &buffer);
        *shape = SHAPE(buffer, DXGI_FORMAT_R8_UINT, buffer.ByteWidth, 1, 1, 1, 1);
        break;
    case D3D11_RESOURCE_DIMENSION_TEXTURE1D:
        ID3D11Texture1D_GetDesc((ID3D11Texture1D *)resource, &line);
        *shape = SHAPE(line, line.Format, line.Width, 1, 1, line.ArraySize, line.MipLevels);
        break;
    case D3D11_RESOURCE_DIMENSION_TEXTURE2D:
        ID3D11Texture2D_GetDesc((ID3D11Texture2D *)resource, &plane);
        *shape = SHAPE(plane, plane.Format, plane.Width, plane.Height, 1, plane.ArraySize, plane.MipLevels);
        shape->is_cube = plane.MiscFlags & D3D11_RESOURCE_MISC_TEXTURECUBE && !(plane.ArraySize % 6);
        if (plane.SampleDesc.Count > 1) return "it is multisampled";
        break;
    case D3D11_RESOURCE_DIMENSION_TEXTURE3D:
        ID3D11Texture3D_GetDesc((ID3D11Texture3D *)resource, &volume);
        *shape = SHAPE(volume, volume.Format, volume.Width, volume.Height, volume.Depth, 1, volume.MipLevels);
        break;
    default: return "it is neither a buffer nor a texture";
    }
    if (shape->format >= ARRAY_SIZE(formats) || !formats[shape->format].channels)
        return "CUDA does not share its format";
    shape->array_format = formats[shape->format].array_format;
    shape->channels = formats[shape->format].channels;
    shape->texel_bytes = formats[shape->format].texel_bytes;
    return NULL;
}

struct level level_of(const struct shape *shape, UINT level, UINT layer)
{
    struct level found = {0};

    for (UINT i = 0; i <= level; i++)
    {
        found.offset += found.bytes * shape->layers;
        found.row_bytes = (size_t)(shape->width >> i ?: 1) * shape->texel_bytes;
        found.rows = shape->height >> i ?: 1;
        found.slices = shape->depth >> i ?: 1;
        found.bytes = found.row_bytes * found.rows * found.slices;
    }
    found.offset += found.bytes * layer;
    return found;
}
