/* However sharing ends, nothing is left. */

#include "samples.h"

/* On a GPU, each takes milliseconds. */
#define ROUNDS (on_mock_driver ? 10000 : 2000)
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
    struct sample mapped = registered_sample(small_texture, 0), idle = registered_sample(small_buffer, 0),
                  late = create_sample(small_buffer, rgba);
    void **original = (void **)device->lpVtbl, *table[128];

    MAP(mapped);
    memcpy(table, original - 8, sizeof(table));
    device->lpVtbl = (void *)(table + 8);
    ((ID3D11DeviceVtbl *)(table + 8))->GetDeviceRemovedReason = say_removed;
    EXPECT(CUDA_ERROR_UNKNOWN, api.register_11(&late.handle, late.resource, 0));
    EXPECT(CUDA_ERROR_UNKNOWN, api.map(1, &idle.handle, NULL));
    EXPECT(CUDA_ERROR_UNKNOWN, api.unmap(1, &mapped.handle, NULL));
    end_sample(&mapped);
    end_sample(&idle);
    end_sample(&late);
    device->lpVtbl = (void *)original;
    ok(references(device) == before, "a reference to the device is left\n");
}

/* For a sample whose context has ended, and taken the registration along. */
static void end_orphan(struct sample *sample)
{
    EXPECT(CUDA_ERROR_INVALID_HANDLE, cuGraphicsUnregisterResource(sample->handle));
    sample->handle = NULL;
    end_sample(sample);
}

static void test_context_end(bool after_a_trap)
{
    ULONG before = references(device);
    struct sample survivor = registered_sample(small_buffer, 0), idle, mapped;
    CUcontext doomed = NULL;

    CHECK(cuCtxCreate_v2(&doomed, 0, 0));
    idle = registered_sample(small_buffer, 0);
    mapped = registered_sample(cube, 0);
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
    end_sample(&mapped);
    CHECK(cuGraphicsUnregisterResource(survivor.handle));
    survivor.handle = NULL;
    end_sample(&survivor);
    ok(references(device) == before, "a reference to the device is left\n");
}

/* The runner sets a budget that these fill. */
static size_t register_until_refused(const struct sample *samples, size_t count)
{
    CUresult result = CUDA_SUCCESS;
    size_t accepted = 0;

    while (accepted < count &&
           !(result = api.register_11(&(CUgraphicsResource){0}, samples[accepted].resource, 0)))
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
    struct sample samples[40];

    for (size_t i = 0; i < ARRAY_SIZE(samples); i++) samples[i] = create_sample(large_buffer, rgba);
    for (int round = 0; round < 2; round++)
    {
        size_t accepted = register_until_refused(samples, ARRAY_SIZE(samples));

        ok(accepted == 32, "%zu fit the budget\n", accepted);
        reset_device();
    }
    for (size_t i = 0; i < ARRAY_SIZE(samples); i++) end_sample(&samples[i]);
}

static void map_survivor(struct sample *texture)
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
    struct sample texture = registered_sample(small_texture, 0);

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
    struct sample texture = registered_sample(small_texture, 0);

    reset_device();
    end_orphan(&texture);
}

static void try_to_end(void *handle)
{
    EXPECT(CUDA_ERROR_NOT_PERMITTED, cuDevicePrimaryCtxReset_v2(0));
    EXPECT(CUDA_ERROR_NOT_PERMITTED, cuDevicePrimaryCtxRelease_v2(0));
    EXPECT(CUDA_ERROR_NOT_PERMITTED, cuCtxDestroy_v2(context));
    EXPECT(CUDA_ERROR_NOT_PERMITTED, cuGraphicsUnregisterResource(handle));
}

static void test_refused_end(void)
{
    struct sample texture = registered_sample(small_texture, 0);

    CHECK(cuLaunchHostFunc(NULL, try_to_end, texture.handle));
    CHECK(cuCtxSynchronize());
    EXPECT(CUDA_ERROR_INVALID_CONTEXT, cuCtxDestroy_v2(context));
    map_survivor(&texture);
    UNMAP(texture);
    end_sample(&texture);
}

/* Only the last detach ends the context, and only while it is current. */
static void test_detach(void)
{
    ULONG before = references(device);
    CUcontext doomed = NULL;
    struct sample texture;

    CHECK(cuCtxCreate_v2(&doomed, 0, 0));
    texture = registered_sample(small_texture, 0);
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

/* A green context holds the primary context, so both end together. */
static void test_green_context(void)
{
    struct sample of_primary = registered_sample(small_texture, 0), of_green;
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
    of_green = registered_sample(small_texture, 0);
    map_survivor(&of_green);
    UNMAP(of_green);
    CHECK(cuCtxPopCurrent_v2(NULL));
    CHECK(cuGreenCtxDestroy(green));
    ok(!primary_is_active(), "the primary context has not ended\n");
    start_cuda();
    end_orphan(&of_green);
    end_orphan(&of_primary);
}

/* The mock driver lets detaching end a primary context, which the DLL learns only while it happens. */
static void test_unforeseen_end(void)
{
    ULONG before = references(device);
    struct sample buffer;

    if (!need_mock_driver("an unforeseen end")) return;
    buffer = registered_sample(small_buffer, 0);
    while (primary_is_active() && !winetest_get_failures()) CHECK(cuCtxDetach(context));
    start_cuda();
    end_orphan(&buffer);
    ok(references(device) == before, "a reference to the device is left\n");
}

/* Once a context has ended with arrays, the mock driver makes no more. So each later case also checks the
 * earlier ones.
 */
START_TEST(sharing_ends)
{
    if (!start_sharing()) return;
    test_lost_device();
    test_refused_end();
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

static struct sample last[3];

/* Cleans up as a plug-in's destructors do, once Direct3D's threads have been killed. */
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
        last[i] = registered_sample(small_texture, 0);
        ID3D11Resource_Release(last[i].resource);
        if (i) MAP(last[i]);
    }
    /* By then, only the registrations hold the device. */
    at_detach(clean_up_late);
}

static void test_long_list(void)
{
    static struct sample samples[MANY];
    static CUgraphicsResource list[MANY];

    for (int i = 0; i < MANY; i++) list[i] = (samples[i] = registered_sample(small_buffer, 0)).handle;
    CHECK(api.map(MANY, list, NULL));
    for (int i = 0; i < MANY; i++) write_by_cuda(&samples[i], i, BY_SUBRESOURCE);
    CHECK(api.unmap(MANY, list, NULL));
    for (int i = 0; i < MANY; i += 111) ok(direct3d_sees(&samples[i], i), "buffer %d holds others\n", i);
    for (int i = 0; i < MANY; i++) end_sample(&samples[i]);
}

static CUresult live_once(const struct sample *sample)
{
    CUgraphicsResource handle = NULL;
    CUresult result = api.register_11(&handle, sample->resource, 0) ?: api.map(1, &handle, NULL);

    if (!result && !sample->kind.is_buffer)
        result =
            api.get_array(&(CUarray){0}, handle, 0, 0) ?: api.get_mipmapped(&(CUmipmappedArray){0}, handle);
    return result ?: api.unmap(1, &handle, NULL) ?: api.unregister(handle);
}

/* Each resource has 256 KiB or more, so a leak of one kind comes to 2,500 MiB of RAM, or 250 of the GPU's. */
START_TEST(sharing_leaks)
{
    size_t resident = 0, free_before = 0, free_after = 0, total;
    struct sample samples[3];
    CUresult result = CUDA_SUCCESS;
    long long grown, taken;

    if (!start_sharing()) return;
    samples[0] = create_sample(large_buffer, rgba);
    samples[1] = create_sample(large_texture, rgba);
    samples[2] = create_sample(cube, rgba);
    for (int round = -ROUNDS / 20; round < ROUNDS && !result; round++)
    {
        if (!round) resident = resident_bytes();
        if (!round) CHECK(cuMemGetInfo_v2(&free_before, &total));
        result = live_once(&samples[round % 10 ? round & 1 : 2]);
    }
    CHECK(result);
    CHECK(cuMemGetInfo_v2(&free_after, &total));
    grown = (long long)(resident_bytes() - resident), taken = (long long)(free_before - free_after);
    observe("growth = %d rounds took %lld KiB of RAM and %lld KiB of the GPU", ROUNDS, grown / 1024,
            taken / 1024);
    ok(grown < 32 * (long long)MIB && taken <= (on_mock_driver ? 0 : 64 * (long long)MIB),
       "it leaks %lld and %lld bytes\n", grown, taken);
    for (size_t i = 0; i < ARRAY_SIZE(samples); i++) end_sample(&samples[i]);
    test_long_list();
}
