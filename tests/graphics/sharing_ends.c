/* However sharing ends, nothing is left. */

#include "specimens.h"

#define ROUNDS 10000
#define MANY 1000

static const struct kind cube = {"cube", 128, 128, 0, 6, 1, .is_cube = true};
static const struct kind large_buffer = {"buffer", 65536, 0, 0, 1, 1, .is_buffer = true};
static const struct kind large_texture = {"2D", 256, 256, 0, 1, .levels = 1};

static HRESULT STDMETHODCALLTYPE say_removed(UNUSED ID3D11Device *self)
{
    return DXGI_ERROR_DEVICE_REMOVED;
}

/* Nothing can lose a device on request, so its table of functions gets one that says so. */
static void test_lost_device(void)
{
    ULONG before = references(device);
    struct specimen mapped = registered_specimen(small_texture, 0),
                    idle = registered_specimen(small_buffer, 0), late = create_specimen(small_buffer, rgba);
    void **original = (void **)device->lpVtbl, *table[128];

    MAP(mapped);
    memcpy(table, original - 8, sizeof(table));
    device->lpVtbl = (void *)(table + 8);
    ((ID3D11DeviceVtbl *)(table + 8))->GetDeviceRemovedReason = say_removed;
    EXPECT(CUDA_ERROR_UNKNOWN, api.register_11(&late.handle, late.resource, 0));
    EXPECT(CUDA_ERROR_UNKNOWN, api.map(1, &idle.handle, NULL));
    EXPECT(CUDA_ERROR_UNKNOWN, api.unmap(1, &mapped.handle, NULL));
    end_specimen(&mapped);
    end_specimen(&idle);
    end_specimen(&late);
    device->lpVtbl = (void *)original;
    ok(references(device) == before, "a reference to the device is left\n");
}

/* Its context has ended, and taken the registration along. */
static void end_orphan(struct specimen *specimen)
{
    EXPECT(CUDA_ERROR_INVALID_HANDLE, cuGraphicsUnregisterResource(specimen->handle));
    specimen->handle = NULL;
    end_specimen(specimen);
}

static void test_context_end(bool after_a_trap)
{
    ULONG before = references(device);
    struct specimen survivor = registered_specimen(small_buffer, 0), idle, mapped;
    CUcontext doomed = NULL;

    CHECK(cuCtxCreate_v2(&doomed, 0, 0));
    idle = registered_specimen(small_buffer, 0);
    mapped = registered_specimen(cube, 0);
    MAP(mapped);
    write_by_cuda(&mapped, 2, BY_SUBRESOURCE);
    if (after_a_trap)
    {
        CHECK(cuLaunchKernel(load_kernel("crash"), 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
        EXPECT(CUDA_ERROR_LAUNCH_FAILED, api.unmap(1, &mapped.handle, NULL));
        EXPECT(CUDA_ERROR_LAUNCH_FAILED, api.map(1, &idle.handle, NULL));
    }
    CHECK(cuCtxDestroy_v2(doomed));
    EXPECT(CUDA_ERROR_INVALID_HANDLE, cuGraphicsUnmapResources(1, &mapped.handle, NULL));
    end_orphan(&idle);
    ok(direct3d_sees(&mapped, 1), "the texture has changed\n");
    mapped.handle = NULL;
    end_specimen(&mapped);
    CHECK(cuGraphicsUnregisterResource(survivor.handle));
    survivor.handle = NULL;
    end_specimen(&survivor);
    ok(references(device) == before, "a reference to the device is left\n");
}

/* The runner sets a budget that these fill. */
static size_t register_until_refused(const struct specimen *specimens, size_t count)
{
    CUresult result = CUDA_SUCCESS;
    size_t accepted = 0;

    while (accepted < count &&
           !(result = api.register_11(&(CUgraphicsResource){0}, specimens[accepted].resource, 0)))
        accepted++;
    EXPECT(CUDA_ERROR_OUT_OF_MEMORY, result);
    return accepted;
}

static void reset_device(void)
{
    CHECK(api.runtime ? ((int (*)(void))library_symbol(api.runtime, "cudaDeviceReset"))()
                      : (int)cuDevicePrimaryCtxReset_v2(0));
    start_cuda();
}

static void test_budget(void)
{
    struct specimen specimens[40];

    for (size_t i = 0; i < ARRAY_SIZE(specimens); i++) specimens[i] = create_specimen(large_buffer, rgba);
    for (int round = 0; round < 2; round++)
    {
        size_t accepted = register_until_refused(specimens, ARRAY_SIZE(specimens));

        ok(accepted == 32, "%zu fit the budget\n", accepted);
        reset_device();
    }
    for (size_t i = 0; i < ARRAY_SIZE(specimens); i++) end_specimen(&specimens[i]);
}

static void map_survivor(struct specimen *texture)
{
    MAP(*texture);
    ok(cuda_sees(texture, 1, BY_SUBRESOURCE), "the texture has not survived\n");
}

static bool primary_is_active(void)
{
    unsigned int flags;
    int active = 0;

    CHECK(cuDevicePrimaryCtxGetState(0, &flags, &active));
    return active;
}

/* Only the program's last release ends the context. A runtime keeps a reference of its own. */
static void test_release(void)
{
    struct specimen texture = registered_specimen(small_texture, 0);

    CHECK(cuDevicePrimaryCtxRetain(&(CUcontext){0}, 0));
    CHECK(cuDevicePrimaryCtxRelease_v2(0));
    if (api.runtime) CHECK(cuDevicePrimaryCtxRelease_v2(0));
    map_survivor(&texture);
    if (!api.runtime)
    {
        CHECK(cuDevicePrimaryCtxRelease_v2(0));
        ok(!primary_is_active(), "the context has not ended\n");
    }
    start_cuda();
    if (api.runtime) reset_device();
    end_orphan(&texture);
}

static void test_reset(void)
{
    struct specimen texture = registered_specimen(small_texture, 0);

    reset_device();
    end_orphan(&texture);
}

/* Only the last detach ends the context, and only while it is current. */
static void test_detach(void)
{
    ULONG before = references(device);
    CUcontext doomed = NULL;
    struct specimen texture;

    CHECK(cuCtxCreate_v2(&doomed, 0, 0));
    texture = registered_specimen(small_texture, 0);
    CHECK(cuCtxAttach(&doomed, 0));
    CHECK(cuCtxDetach(doomed));
    CHECK(cuCtxSetCurrent(context));
    EXPECT(CUDA_ERROR_INVALID_CONTEXT, cuCtxDetach(doomed));
    CHECK(cuCtxSetCurrent(doomed));
    map_survivor(&texture);
    UNMAP(texture);
    CHECK(cuCtxDetach(doomed));
    CHECK(cuCtxSetCurrent(context));
    end_orphan(&texture);
    ok(references(device) == before, "a reference to the device is left\n");
}

/* It holds the primary context, which then ends with it. */
static void test_green_context(void)
{
    struct specimen of_primary = registered_specimen(small_texture, 0), of_green;
    CUdevResourceDesc description = NULL;
    CUdevResource multiprocessors;
    CUcontext converted = NULL;
    CUgreenCtx green = NULL;

    CHECK(cuDeviceGetDevResource(0, &multiprocessors, CU_DEV_RESOURCE_TYPE_SM));
    CHECK(cuDevResourceGenerateDesc(&description, &multiprocessors, 1));
    CHECK(cuGreenCtxCreate(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
    CHECK(cuDevicePrimaryCtxRelease_v2(0));
    map_survivor(&of_primary);
    UNMAP(of_primary);
    CHECK(cuCtxFromGreenCtx(&converted, green));
    CHECK(cuCtxPushCurrent_v2(converted));
    of_green = registered_specimen(small_texture, 0);
    map_survivor(&of_green);
    UNMAP(of_green);
    CHECK(cuCtxPopCurrent_v2(NULL));
    CHECK(cuGreenCtxDestroy(green));
    ok(!primary_is_active(), "the primary context has not ended\n");
    start_cuda();
    end_orphan(&of_green);
    end_orphan(&of_primary);
}

/* The test driver lets detaching end a primary context, which the DLL learns only while it happens. */
static void test_unforeseen_end(void)
{
    ULONG before = references(device);
    struct specimen buffer;

    if (!need_test_driver("an unforeseen end")) return;
    buffer = registered_specimen(small_buffer, 0);
    while (primary_is_active() && !winetest_get_failures()) CHECK(cuCtxDetach(context));
    start_cuda();
    end_orphan(&buffer);
    ok(references(device) == before, "a reference to the device is left\n");
}

/* Once a context has ended with arrays, the test driver makes no more. So the later cases check the earlier.
 */
START_TEST(sharing_ends)
{
    if (!start_sharing()) return;
    test_lost_device();
    test_release();
    if (!api.runtime) test_green_context();
    test_reset();
    test_budget();
    test_detach();
    if (!api.runtime) test_unforeseen_end();
    test_context_end(false);
    /* On a GPU, a trap ends all of the process's contexts. */
    test_context_end(true);
}

static struct specimen last[3];

/* As the destructors of a plug-in, once Direct3D's threads have been killed. */
static void clean_up_late(void)
{
    CUresult mapped = cuGraphicsMapResources(1, &last[0].handle, NULL),
             unregistered = cuGraphicsUnregisterResource(last[0].handle),
             unmapped = cuGraphicsUnmapResources(1, &last[1].handle, NULL);

    cuDevicePrimaryCtxReset_v2(0);
    printf("the clean-up got %d, %d and %d\n", mapped, unregistered, unmapped);
    fflush(stdout);
}

START_TEST(sharing_exit)
{
    void (*at_detach)(void (*)(void)) = library_symbol(open_library("at_detach.dll"), "at_detach");

    if (!start_sharing()) return;
    for (size_t i = 0; i < ARRAY_SIZE(last); i++)
    {
        last[i] = registered_specimen(small_texture, 0);
        ID3D11Resource_Release(last[i].resource);
        if (i) MAP(last[i]);
    }
    /* By then, only the registrations hold the device. */
    at_detach(clean_up_late);
}

static void test_long_list(void)
{
    static struct specimen specimens[MANY];
    static CUgraphicsResource list[MANY];

    for (int i = 0; i < MANY; i++) list[i] = (specimens[i] = registered_specimen(small_buffer, 0)).handle;
    CHECK(api.map(MANY, list, NULL));
    for (int i = 0; i < MANY; i++) write_by_cuda(&specimens[i], i, BY_SUBRESOURCE);
    CHECK(api.unmap(MANY, list, NULL));
    for (int i = 0; i < MANY; i += 111) ok(direct3d_sees(&specimens[i], i), "buffer %d holds others\n", i);
    for (int i = 0; i < MANY; i++) end_specimen(&specimens[i]);
}

static CUresult live_once(const struct specimen *specimen)
{
    CUgraphicsResource handle = NULL;
    CUresult result = api.register_11(&handle, specimen->resource, 0) ?: api.map(1, &handle, NULL);

    if (!result && !specimen->kind.is_buffer)
        result =
            api.get_array(&(CUarray){0}, handle, 0, 0) ?: api.get_mipmapped(&(CUmipmappedArray){0}, handle);
    return result ?: api.unmap(1, &handle, NULL) ?: api.unregister(handle);
}

/* Each resource has 256 KiB or more, so a leak of one kind comes to 2,500 MiB of RAM, or 250 of the GPU's. */
START_TEST(sharing_leaks)
{
    size_t resident = 0, free_before = 0, free_after = 0, total;
    struct specimen specimens[3];
    CUresult result = CUDA_SUCCESS;
    long long grown, taken;

    if (!start_sharing()) return;
    specimens[0] = create_specimen(large_buffer, rgba);
    specimens[1] = create_specimen(large_texture, rgba);
    specimens[2] = create_specimen(cube, rgba);
    for (int round = -ROUNDS / 20; round < ROUNDS && !result; round++)
    {
        if (!round) resident = resident_bytes();
        if (!round) CHECK(cuMemGetInfo_v2(&free_before, &total));
        result = live_once(&specimens[round % 10 ? round & 1 : 2]);
    }
    CHECK(result);
    CHECK(cuMemGetInfo_v2(&free_after, &total));
    grown = (long long)(resident_bytes() - resident), taken = (long long)(free_before - free_after);
    observe("growth = %d rounds took %lld KiB of RAM and %lld KiB of the GPU", ROUNDS, grown / 1024,
            taken / 1024);
    ok(grown < 32 * (long long)MIB && taken <= (on_test_driver ? 0 : 64 * (long long)MIB),
       "it leaks %lld and %lld bytes\n", grown, taken);
    for (size_t i = 0; i < ARRAY_SIZE(specimens); i++) end_specimen(&specimens[i]);
    test_long_list();
}
