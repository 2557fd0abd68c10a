/* A 4K frame from a kernel to a texture, against its two bare copies. */

#include "samples.h"

#define WIDTH 3840
#define HEIGHT 2160
#define ROW_BYTES (WIDTH * sizeof(uint32_t))
#define ROUNDS 7
#define FRAMES 5

static struct sample shared, plain;
static CUsurfObject shared_surface;
static CUDA_MEMCPY3D download = {.srcMemoryType = CU_MEMORYTYPE_ARRAY,
                                 .dstMemoryType = CU_MEMORYTYPE_HOST,
                                 .dstPitch = ROW_BYTES,
                                 .dstHeight = HEIGHT,
                                 .WidthInBytes = ROW_BYTES,
                                 .Height = HEIGHT,
                                 .Depth = 1};
static ID3D11Query *finished;

static void wait_for_direct3d(void)
{
    ID3D11DeviceContext_End(immediate, (void *)finished);
    while (ID3D11DeviceContext_GetData(immediate, (void *)finished, NULL, 0, 0) == S_FALSE) YieldProcessor();
}

static void shared_frame(void)
{
    MAP(shared);
    paint(shared_surface, WIDTH, HEIGHT);
    UNMAP(shared);
}

static void bare_copies(void)
{
    CHECK(cuMemcpy3DAsync_v2(&download, NULL) ?: cuStreamSynchronize(NULL));
    ID3D11DeviceContext_UpdateSubresource(immediate, plain.resource, 0, NULL, download.dstHost, ROW_BYTES, 0);
}

static double milliseconds(void (*frame)(void))
{
    double began = seconds_now();

    for (int i = 0; i < FRAMES; i++)
    {
        frame();
        wait_for_direct3d();
    }
    return (seconds_now() - began) * 1000 / FRAMES;
}

START_TEST(sharing_speed)
{
    const struct kind frame = {"4K", WIDTH, HEIGHT, 0, 1, .levels = 1};
    CUDA_ARRAY3D_DESCRIPTOR own = {WIDTH, HEIGHT, 0, rgba.in_cuda, 4, CUDA_ARRAY3D_SURFACE_LDST};
    CUmipmappedArray mipmapped = NULL;
    CUarray array = NULL;

    if (!start_sharing() || !need_gpu("timing a frame")) return;
    ID3D11Device_CreateQuery(device, &(D3D11_QUERY_DESC){.Query = D3D11_QUERY_EVENT}, &finished);
    plain = create_sample(frame, rgba);
    shared = registered_sample(frame, CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST);
    CHECK(cuMipmappedArrayCreate(&mipmapped, &own, 1)
              ?: cuMipmappedArrayGetLevel(&download.srcArray, mipmapped, 0));
    CHECK(cuMemHostAlloc(&download.dstHost, ROW_BYTES * HEIGHT, 0));
    MAP(shared);
    CHECK(api.get_array(&array, shared.handle, 0, 0));
    shared_surface = create_surface(array);
    UNMAP(shared);
    for (int round = 0; round < ROUNDS; round++)
    {
        observe("bare %d = %f", round, milliseconds(bare_copies));
        CHECK(api.set_flags(shared.handle, CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD));
        observe("write-discard %d = %f", round, milliseconds(shared_frame));
        CHECK(api.set_flags(shared.handle, CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE));
        observe("both-ways %d = %f", round, milliseconds(shared_frame));
    }
}
