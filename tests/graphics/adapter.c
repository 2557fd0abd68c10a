/* Several adapters, with another vendor's first. They are mocks, since Xvfb has only one. */

#include "registry.h"

#include <dxgi.h>

struct adapter
{
    IDXGIAdapter object;
    uint64_t luid;
    UINT vendor;
};

static HRESULT WINAPI describe(IDXGIAdapter *object, DXGI_ADAPTER_DESC *description)
{
    const struct adapter *adapter = (const struct adapter *)object;

    *description = (DXGI_ADAPTER_DESC){.VendorId = adapter->vendor};
    memcpy(&description->AdapterLuid, &adapter->luid, sizeof(LUID));
    return S_OK;
}

static void expect_device(uint64_t luid, UINT vendor, CUdevice expected)
{
    static IDXGIAdapterVtbl methods = {.GetDesc = describe};
    struct adapter adapter = {{&methods}, luid, vendor};
    CUdevice for_d3d10 = -1, for_d3d11 = -1;

    EXPECT(expected < 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS, cuD3D10GetDevice(&for_d3d10, &adapter.object));
    EXPECT(expected < 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS, cuD3D11GetDevice(&for_d3d11, &adapter.object));
    ok(for_d3d10 == expected && for_d3d11 == expected, "LUID %llx gave %d and %d\n", luid, for_d3d10,
       for_d3d11);
}

static void test_one_visible_gpu(void)
{
    set_variable("CUDA_VISIBLE_DEVICES", "1");
    if (!start_cuda()) return;
    expect_device(0x7002, VENDOR_NVIDIA, 0);
    expect_device(0x7003, VENDOR_NVIDIA, -1);

    unregister_gpus();
    expect_device(0x7002, VENDOR_NVIDIA, 0);
    expect_device(0x7001, 0x8086, -1);
}

START_TEST(adapter)
{
    CUdevice device = -1;

    if (child_arguments())
    {
        test_one_visible_gpu();
        return;
    }
    if (!start_cuda() || !need_mock_driver("two GPUs")) return;
    expect_device(0x7002, VENDOR_NVIDIA, -1);
    register_gpu(0, &(CUuuid){"another vendor"}, 0x7001);
    register_cuda_gpu(1, 1, 0x7002);
    register_cuda_gpu(2, 0, 0x7003);
    expect_device(0x7001, 0x8086, -1);
    expect_device(0x7002, VENDOR_NVIDIA, 1);
    expect_device(0x7003, VENDOR_NVIDIA, 0);
    ok(cuda_luid(0) == 0x7003 && cuda_luid(1) == 0x7002, "the LUIDs are not the adapters'\n");
    EXPECT(CUDA_ERROR_INVALID_VALUE, cuD3D11GetDevice(&device, NULL));
    CHECK(cuWGLGetDevice(&device, NULL));
    ok(device == 1, "got device %d for the OpenGL context\n", device);
    finish_child(start_child("one", ""));
}
