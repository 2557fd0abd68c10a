/* Start-up, devices, errors and refusals. */

#include "common.h"

#include "export_list.h"

static bool differs_on_windows(CUdevice_attribute attribute)
{
    return (attribute >= CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED &&
            attribute <= CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_WIN32_KMT_HANDLE_SUPPORTED) ||
           attribute == CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES ||
           attribute == CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED ||
           attribute == CU_DEVICE_ATTRIBUTE_DMA_BUF_MMAP_SUPPORTED ||
           attribute == CU_DEVICE_ATTRIBUTE_HOST_ALLOC_DMA_BUF_SUPPORTED;
}

static void test_attributes(void)
{
    char name[256] = "";
    int value = 0;

    CHECK(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
    ok(value == 32, "got a warp of %d\n", value);
    if (!need_gpu("every attribute")) return;
    CHECK(cuDeviceGetName(name, sizeof(name), 0));
    observe("name = %s", name);
    for (int attribute = 1; attribute < CU_DEVICE_ATTRIBUTE_MAX; attribute++)
    {
        CUresult result;

        value = -1;
        result = cuDeviceGetAttribute(&value, attribute, 0);
        if (!differs_on_windows(attribute)) observe("attribute %d = %d, %d", attribute, result, value);
    }
}

static void test_errors(void)
{
    const char *name = NULL;
    CUdevice device;

    CHECK(cuGetErrorName(CUDA_ERROR_OUT_OF_MEMORY, &name));
    ok(name && !strcmp(name, "CUDA_ERROR_OUT_OF_MEMORY"), "got %s\n", name);
    OBSERVE("name of an unknown error", cuGetErrorName(12345, &name));
    OBSERVE("init with flags", cuInit(1));
    OBSERVE("count into NULL", cuDeviceGetCount(NULL));
    OBSERVE("device 99", cuDeviceGet(&device, 99));
    OBSERVE("device -1", cuDeviceGet(&device, -1));
    OBSERVE("attribute into NULL", cuDeviceGetAttribute(NULL, CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED, 0));
}

#ifdef _WIN32
static uint64_t get_luid(CUdevice device)
{
    unsigned int mask = 0;
    uint64_t luid = 0;

    CHECK(cuDeviceGetLuid((char *)&luid, &mask, device));
    ok(luid && mask == 1, "got LUID %#llx and mask %#x\n", luid, mask);
    return luid;
}

static void test_luid(void)
{
    char text[32], luid[8];
    unsigned int mask;
    int count = 0;

    snprintf(text, sizeof(text), "%llx", get_luid(0));
    finish_child(start_child("luid", text));
    CHECK(cuDeviceGetCount(&count));
    for (int device = 1; device < count; device++)
        ok(get_luid(device) != get_luid(device - 1), "two GPUs share a LUID\n");
    EXPECT(CUDA_ERROR_INVALID_DEVICE, cuDeviceGetLuid(luid, &mask, count));
    EXPECT(CUDA_ERROR_INVALID_VALUE, cuDeviceGetLuid(NULL, &mask, 0));
}

static void test_refusals(void)
{
    for (const struct listed_export *export = export_list; export->name; export ++)
    {
        CUresult (*function)(void *, void *, void *, void *, void *, void *) = find_export(export->name);

        ok(function || !is_windows_only(export->name), "%s is not exported\n", export->name);
        if (function && export->refused)
            EXPECT(CUDA_ERROR_NOT_SUPPORTED, function(NULL, NULL, NULL, NULL, NULL, NULL));
    }
}
#endif

/* Programs take the newest form of a function that they find, so they must find what the driver has. */
static void test_exports(void)
{
    uint32_t hash = 0;
    int count = 0;

    for (const struct listed_export *export = export_list; export->name; export ++)
    {
        if (is_windows_only(export->name) || !find_export(export->name)) continue;
        hash = hash * 31 + (uint32_t)(export - export_list);
        count++;
    }
    /* The recording has one driver's answer, and the mock drivers export other sets. */
    observe("%sexports found = %d, with hash %08x", on_mock_driver ? UNRECORDED : "", count, hash);
}

START_TEST(device)
{
    int count;

    if (!child_arguments()) OBSERVE("count before init", cuDeviceGetCount(&count));
    if (!start_cuda()) return;
#ifdef _WIN32
    if (child_arguments())
    {
        ok(get_luid(0) == strtoull(child_arguments()[1], NULL, 16), "the LUID differs between processes\n");
        return;
    }
    test_luid();
    test_refusals();
#endif
    test_exports();
    test_attributes();
    test_errors();
}
