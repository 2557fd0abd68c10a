/* Direct3D sharing through CUDA 13's runtime, whose shim NVCUDA_TEST_CUDART names. */

#include "graphics.h"

#include <GL/gl.h>
#include <GL/glext.h>

#define CUDART(name, ...) ((int (*)(void *, ...))library_symbol(shim, name))(__VA_ARGS__)
#define ALL_DEVICES 1

static void *shim;

static bool load_shim(void)
{
    const char *path = getenv("NVCUDA_TEST_CUDART");

    if (!path) skip("CUDA 13's runtime: NVCUDA_TEST_CUDART names no shim\n");
    return path && (shim = open_library(path));
}

void test_runtime_device(int version, void *direct3d, CUdevice expected)
{
    char list[32], set[32], get[32];
    ULONG before = references(direct3d);
    unsigned int count = 0;
    void *stored = NULL;
    int device = -1;

    if (!load_shim()) return;
    sprintf(list, "cudaD3D%dGetDevices", version);
    sprintf(set, "cudaD3D%dSetDirect3DDevice", version);
    sprintf(get, "cudaD3D%dGetDirect3DDevice", version);
    CHECK(CUDART(list, &count, &device, 1, direct3d, ALL_DEVICES));
    ok(count == 1 && device == expected, "got %u devices, the first %d\n", count, device);
    EXPECT(CUDA_ERROR_INVALID_GRAPHICS_CONTEXT, CUDART(get, &stored));
    EXPECT(CUDA_ERROR_INVALID_DEVICE, CUDART(set, direct3d, !expected));
    EXPECT(CUDA_ERROR_INVALID_DEVICE, CUDART("cudaGetLastError", NULL));
    CHECK(CUDART(set, direct3d, -1));
    CHECK(CUDART("cudaGetDevice", &device));
    CHECK(CUDART(get, &stored));
    ok(device == expected && stored == direct3d && references(direct3d) == before + 1, "wrong device\n");
    CHECK(CUDART("cudaDeviceReset", NULL));
    ok(references(direct3d) == before, "the reset kept a reference\n");
    /* The driver's tests go on with a context of their own. */
    start_cuda();
}

void test_runtime_adapter(const char *function, const void *adapter, CUdevice expected)
{
    int device = -1;

    if (!load_shim()) return;
    CHECK(CUDART(function, &device, adapter));
    ok(device == expected, "%s gave device %d\n", function, device);
}

/* For a buffer that is bound. */
void test_runtime_buffer(unsigned int buffer)
{
    void *resource = NULL, *address = NULL;
    unsigned char last = 0;
    size_t size = 0;

    if (!load_shim()) return;
    CHECK(CUDART("cudaGraphicsGLRegisterBuffer", &resource, buffer, 0));
    CHECK(CUDART("cudaGraphicsMapResources", (void *)1, &resource, NULL));
    CHECK(CUDART("cudaGraphicsResourceGetMappedPointer", &address, &size, resource));
    CHECK(CUDART("cudaMemset", address, 0x5a, size));
    CHECK(CUDART("cudaGraphicsUnmapResources", (void *)1, &resource, NULL));
    GL(PFNGLGETBUFFERSUBDATAPROC, glGetBufferSubData)(GL_ARRAY_BUFFER, size - 1, 1, &last);
    ok(last == 0x5a, "OpenGL reads %#x\n", last);
    CHECK(CUDART("cudaGraphicsUnregisterResource", resource));
}
