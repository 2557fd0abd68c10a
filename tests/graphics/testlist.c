/* The graphics subtests. */

#include "graphics.h"

void func_adapter(void), func_direct3d(void), func_opengl(void), func_vulkan(void);
void func_sharing_data(void), func_sharing_back_buffer(void), func_sharing_formats(void),
    func_sharing_rules(void), func_sharing_ends(void), func_sharing_exit(void), func_sharing_leaks(void),
    func_sharing_speed(void), func_sharing_order(void), func_sharing_frames(void), func_sharing_import(void);
/* It is left out of a build without the video headers. */
__attribute__((weak)) void func_encoder(void);

const struct test winetest_testlist[] = {
    {"adapter", func_adapter},
    {"direct3d", func_direct3d},
    {"encoder", func_encoder},
    {"opengl", func_opengl},
    {"sharing_data", func_sharing_data},
    {"sharing_back_buffer", func_sharing_back_buffer},
    {"sharing_formats", func_sharing_formats},
    {"sharing_import", func_sharing_import},
    {"sharing_rules", func_sharing_rules},
    {"sharing_order", func_sharing_order},
    {"sharing_frames", func_sharing_frames},
    {"sharing_ends", func_sharing_ends},
    {"sharing_exit", func_sharing_exit},
    {"sharing_leaks", func_sharing_leaks},
    {"sharing_speed", func_sharing_speed},
    {"vulkan", func_vulkan},
    {NULL, NULL},
};

HWND create_window(void)
{
    HWND window = CreateWindowA("static", "nvcuda", WS_POPUP, 0, 0, 64, 64, NULL, NULL, NULL, NULL);

    ok(window != NULL, "cannot create a window: error %lu\n", GetLastError());
    return window;
}

uint64_t cuda_luid(CUdevice device)
{
    unsigned int mask;
    uint64_t luid = 0;

    CHECK(cuDeviceGetLuid((char *)&luid, &mask, device));
    return luid;
}

ULONG references(void *object)
{
    ((IUnknown *)object)->lpVtbl->AddRef(object);
    return ((IUnknown *)object)->lpVtbl->Release(object);
}
