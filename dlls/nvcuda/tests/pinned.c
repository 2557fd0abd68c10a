/* The pinned-memory budget. Linux has none, so there it is only observed what frees pinned memory. */

#include "common.h"

#define BUDGET (64 * MIB)
#define RACERS 4

static unsigned int memory_type(const void *address)
{
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned int type = 99;

    CHECK(cuPointerGetAttributes(1, &attribute, (void *[]){&type}, (CUdeviceptr)address));
    return type;
}

/* On Windows: exactly this much of the budget is free. */
static void expect_room(UNUSED size_t bytes, UNUSED const char *when)
{
#ifdef _WIN32
    void *block = NULL, *extra = NULL;
    CUresult fits = bytes ? cuMemHostAlloc(&block, bytes, 0) : CUDA_SUCCESS,
             beyond = cuMemHostAlloc(&extra, 1, 0);

    ok(!fits && beyond == CUDA_ERROR_OUT_OF_MEMORY, "%s: %zu bytes gave %d, and one more %d\n", when, bytes,
       fits, beyond);
    if (block) CHECK(cuMemFreeHost(block));
    if (extra) CHECK(cuMemFreeHost(extra));
#endif
}

static void test_frees(void)
{
    static _Alignas(4096) char own[2][MIB];
    void *first = NULL, *second = NULL;

    expect_room(BUDGET, "at the start");
    CHECK(cuMemHostAlloc(&first, 8 * MIB, CU_MEMHOSTALLOC_PORTABLE));
    CHECK(cuMemAllocHost_v2(&second, 4 * MIB));
    CHECK(cuMemHostRegister_v2(own[0], MIB, 0));
    expect_room(BUDGET - 13 * MIB, "with three blocks");
#ifdef _WIN32
    EXPECT(CUDA_ERROR_OUT_OF_MEMORY, cuMemAllocHost_v2(&(void *){NULL}, 4 * GIB + 1));
    EXPECT(CUDA_ERROR_OUT_OF_MEMORY, cuMemAllocHost_v2(&(void *){NULL}, SIZE_MAX));
    EXPECT(CUDA_ERROR_OUT_OF_MEMORY, cuMemAllocHost(&(void *){NULL}, BUDGET));
    EXPECT(CUDA_ERROR_OUT_OF_MEMORY, cuMemHostRegister(own[1], BUDGET, 0));
    EXPECT(CUDA_ERROR_OUT_OF_MEMORY, cuMemHostRegister_v2(own[1], BUDGET, 0));
#endif
    OBSERVE("register twice", cuMemHostRegister_v2(own[0], MIB, 0));
    OBSERVE("unknown flags", cuMemHostAlloc(&(void *){NULL}, MIB, 0x80));
    OBSERVE("unregister what is not registered", cuMemHostUnregister(own[1]));
    OBSERVE("unregister an allocation", cuMemHostUnregister(second));
    expect_room(BUDGET - 13 * MIB, "after failed calls");
    CHECK(cuMemFreeHost(first));
    CHECK(cuMemFreeHost(second));
    CHECK(cuMemHostUnregister(own[0]));
    expect_room(BUDGET, "after the frees");
}

static void pin_and_unpin(UNUSED void *data)
{
    void *block = NULL;

    CHECK(cuCtxSetCurrent(context));
    for (int i = 0; i < 500; i++)
    {
        CHECK(cuMemHostAlloc(&block, 4096, 0));
        CHECK(cuMemFreeHost(block));
    }
}

/* The threads keep getting each other's addresses. */
static void test_threads(void)
{
    struct thread *threads[RACERS];

    for (int i = 0; i < RACERS; i++) threads[i] = start_thread(pin_and_unpin, NULL);
    for (int i = 0; i < RACERS; i++) join_thread(threads[i]);
    expect_room(BUDGET, "after racing threads");
}

static void test_context_ends(void)
{
    static _Alignas(4096) char own[MIB];
    void *kept = NULL, *lost = NULL;
    CUcontext other = NULL;

    CHECK(cuMemHostAlloc(&kept, 8 * MIB, 0));
    CHECK(cuCtxCreate_v2(&other, 0, 0));
    CHECK(cuMemHostAlloc(&lost, 16 * MIB, CU_MEMHOSTALLOC_PORTABLE));
    CHECK(cuMemHostRegister_v2(own, sizeof(own), 0));
    CHECK(cuCtxPopCurrent_v2(NULL));
    CHECK(cuCtxSetCurrent(NULL));
    CHECK(cuCtxDestroy_v2(other));
    observe("types after a context's end = %u, %u, and %u in another", memory_type(lost), memory_type(own),
            memory_type(kept));
    CHECK(cuCtxSetCurrent(context));
    expect_room(BUDGET - 8 * MIB, "after a context's end");

    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK(cuDevicePrimaryCtxRelease_v2(0));
    expect_room(BUDGET - 8 * MIB, "after a release that is not the last");
    CHECK(cuDevicePrimaryCtxRelease_v2(0));
    start_cuda();
    expect_room(BUDGET, "after the last release");

    CHECK(cuMemHostAlloc(&lost, 8 * MIB, 0));
    CHECK(cuDevicePrimaryCtxReset_v2(0));
    start_cuda();
    expect_room(BUDGET, "after a reset");
}

#ifdef _WIN32
/* Lives in memory that the children map too. */
struct race
{
    atomic_int ready, start, finished, blocks, stop;
};

static struct race *map_race(void)
{
    HANDLE mapping = CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, sizeof(struct race),
                                        "nvcuda_test_race");

    return MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0);
}

static void pin_until_refused(void)
{
    struct race *race = map_race();
    void *block;

    race->ready++;
    wait_for(&race->start, 1);
    for (size_t pinned = 0; pinned <= BUDGET && !cuMemHostAlloc(&block, MIB, 0); pinned += MIB)
        race->blocks++;
    race->finished++;
    wait_for(&race->stop, 1);
}

static void test_processes(void)
{
    struct race *race = map_race();
    intptr_t children[RACERS];

    for (int i = 0; i < RACERS; i++) children[i] = start_child("racer", "");
    wait_for(&race->ready, RACERS);
    race->start++;
    wait_for(&race->finished, RACERS);
    ok(race->blocks == BUDGET / MIB, "the children pinned %d MiB\n", race->blocks);
    expect_room(0, "while the children hold it all");

    for (int i = 0; i < RACERS / 2; i++) TerminateProcess((HANDLE)children[i], 0);
    race->stop++;
    for (int i = 0; i < RACERS; i++) finish_child(children[i]);
    expect_room(BUDGET, "after the children ended");
}
#endif

START_TEST(pinned)
{
    set_variable("NVCUDA_PINNED_LIMIT", "64M");
    if (!start_cuda() || !need_version(11000, "primary context revision 2")) return;
#ifdef _WIN32
    if (child_arguments())
    {
        pin_until_refused();
        return;
    }
    test_processes();
#endif
    test_frees();
    test_threads();
    test_context_ends();
}
