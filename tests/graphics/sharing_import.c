/* The program imports its own shared texture, and CUDA finds each layer and level where Direct3D has it. */

#include "samples.h"

#include <dxgi1_2.h>

/* A full mip chain would have 6 levels, and the cube's 8. */
static const struct kind textures[] = {
    {"2D, mipmapped", 37, 11, 0, 1, .levels = 2},
    {"2D array", 37, 11, 0, 3, .levels = 1},
    {"2D array, mipmapped", 37, 11, 0, 3, .levels = 2},
    {"2D array, fully mipmapped", 37, 11, 0, 3, .levels = 6},
    {"cube, mipmapped", 128, 128, 0, 6, 2, .is_cube = true},
};

static CUmipmappedArray imported;

static CUresult get_imported(CUmipmappedArray *array, UNUSED CUgraphicsResource resource)
{
    *array = imported;
    return CUDA_SUCCESS;
}

static HANDLE make_shared(struct sample *sample)
{
    D3D11_TEXTURE2D_DESC description;
    IDXGIResource1 *resource = NULL;
    HANDLE handle = NULL;

    ID3D11Texture2D_GetDesc((ID3D11Texture2D *)sample->resource, &description);
    ID3D11Resource_Release(sample->resource);
    description.MiscFlags |= D3D11_RESOURCE_MISC_SHARED | D3D11_RESOURCE_MISC_SHARED_NTHANDLE;
    ID3D11Device_CreateTexture2D(device, &description, NULL, (ID3D11Texture2D **)&sample->resource);
    ID3D11Resource_QueryInterface(sample->resource, &IID_IDXGIResource1, (void **)&resource);
    IDXGIResource1_CreateSharedHandle(resource, NULL, GENERIC_ALL, NULL, &handle);
    IDXGIResource1_Release(resource);
    return handle;
}

static void test_import(struct kind kind)
{
    struct sample sample = create_sample(kind, rgba);
    CUDA_EXTERNAL_MEMORY_HANDLE_DESC texture = {.type = CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE,
                                                .handle.win32.handle = make_shared(&sample),
                                                .size = (size_t)kind.width * kind.height * rgba.bytes,
                                                .flags = CUDA_EXTERNAL_MEMORY_DEDICATED};
    CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC array = {
        .arrayDesc = {kind.width, kind.height, 0, rgba.in_cuda, rgba.channels, 0}, .numLevels = kind.levels};
    CUexternalMemory memory = NULL;

    if (kind.layers > 1)
    {
        array.arrayDesc.Depth = kind.layers;
        array.arrayDesc.Flags = kind.is_cube ? CUDA_ARRAY3D_CUBEMAP : CUDA_ARRAY3D_LAYERED;
    }
    CHECK(cuImportExternalMemory(&memory, &texture)
              ?: cuExternalMemoryGetMappedMipmappedArray(&imported, memory, &array));
    write_by_direct3d(&sample, 2);
    ok(direct3d_sees(&sample, 2), "%s: Direct3D does not read its own\n", kind.name);
    ok(cuda_sees(&sample, 2, BY_MIPMAPPED_ARRAY), "%s: CUDA reads others\n", kind.name);
    write_by_cuda(&sample, 3, BY_MIPMAPPED_ARRAY);
    CHECK(cuCtxSynchronize());
    ok(direct3d_sees(&sample, 3), "%s: Direct3D reads others\n", kind.name);
    CHECK(cuMipmappedArrayDestroy(imported) ?: cuDestroyExternalMemory(memory));
    CloseHandle(texture.handle.win32.handle);
    end_sample(&sample);
}

START_TEST(sharing_import)
{
    if (!start_sharing() || !need_gpu("a texture's real layout")) return;
    api.get_mipmapped = get_imported;
    for (size_t i = 0; i < ARRAY_SIZE(textures); i++) test_import(textures[i]);
}
