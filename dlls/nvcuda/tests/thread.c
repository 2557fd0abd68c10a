/* Calls and callbacks from many threads, small stacks, fibers, and threads that keep being suspended. */

#include "common.h"

#define THREADS 64

static atomic_int rounds_done;

static void count_call(void *counter)
{
    ++*(atomic_int *)counter;
}

static size_t no_shared_memory(UNUSED int block_size)
{
    return 0;
}

static void work(void *rounds)
{
    static atomic_uint next_value;
    atomic_int callbacks = 0;
    CUstream stream = NULL;
    CUdeviceptr word = 0;
    CUfunction fill;
    int grid, block;

    CHECK(cuCtxSetCurrent(context));
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    CHECK(cuMemAlloc_v2(&word, sizeof(uint32_t)));
    fill = load_kernel("fill");
    for (int round = 1; round <= (intptr_t)rounds; round++)
    {
        uint32_t value = ++next_value, got = 0;

        CHECK(cuOccupancyMaxPotentialBlockSize(&grid, &block, fill, no_shared_memory, 0, 0));
        CHECK(cuMemsetD32Async(word, value, 1, stream));
        CHECK(cuLaunchHostFunc(stream, count_call, &callbacks));
        CHECK(cuMemcpyDtoHAsync_v2(&got, word, sizeof(got), stream));
        CHECK(cuStreamSynchronize(stream));
        ok(got == value && callbacks == round, "round %d read %u for %u, after %d callbacks\n", round, got,
           value, callbacks);
        rounds_done++;
    }
    CHECK(cuMemFree_v2(word));
    CHECK(cuStreamDestroy_v2(stream));
}

static void test_threads(const char *what, int count, size_t stack_size)
{
    void *threads[THREADS];

    rounds_done = 0;
    for (int i = 0; i < count; i++) threads[i] = start_thread(work, (void *)10, stack_size);
    for (int i = 0; i < count; i++) join_thread(threads[i]);
    ok(rounds_done == 10 * count, "%s: %d rounds\n", what, rounds_done);
}

#ifdef _WIN32
static void WINAPI work_in_fiber(void *home)
{
    for (;;)
    {
        work((void *)5);
        SwitchToFiber(home);
    }
}

static void test_fibers(void)
{
    void *home = ConvertThreadToFiber(NULL), *fibers[4];

    rounds_done = 0;
    for (size_t i = 0; i < ARRAY_SIZE(fibers); i++)
        fibers[i] = CreateFiberEx(0, 64 << 10, 0, work_in_fiber, home);
    for (size_t i = 0; i < 2 * ARRAY_SIZE(fibers); i++) SwitchToFiber(fibers[i % ARRAY_SIZE(fibers)]);
    for (size_t i = 0; i < ARRAY_SIZE(fibers); i++) DeleteFiber(fibers[i]);
    ConvertFiberToThread();
    ok(rounds_done == 40, "%d rounds in fibers\n", rounds_done);
}

static void note_thread(void *id)
{
    *(DWORD *)id = GetCurrentThreadId();
}

static atomic_int may_stop;

static DWORD WINAPI work_until_stopped(UNUSED void *argument)
{
    while (!may_stop) work((void *)50);
    return 0;
}

/* As a garbage collector does, to the caller and to the thread that runs its callbacks. */
static void test_suspension(void)
{
    HANDLE threads[2];
    int suspensions = 0;
    DWORD worker = 0;

    CHECK(cuLaunchHostFunc(NULL, note_thread, &worker));
    CHECK(cuCtxSynchronize());
    rounds_done = 0;
    threads[0] = CreateThread(NULL, 0, work_until_stopped, NULL, 0, NULL);
    threads[1] = OpenThread(THREAD_ALL_ACCESS, FALSE, worker);
    for (int i = 0; i < 1000; i++)
    {
        CONTEXT registers = {.ContextFlags = CONTEXT_FULL};

        SuspendThread(threads[i % 2]);
        suspensions += GetThreadContext(threads[i % 2], &registers);
        ResumeThread(threads[i % 2]);
        Sleep(i % 2);
    }
    wait_for(&rounds_done, 1);
    may_stop = true;
    WaitForSingleObject(threads[0], INFINITE);
    ok(suspensions == 1000, "%d suspensions\n", suspensions);
    CloseHandle(threads[0]);
    CloseHandle(threads[1]);
}
#endif

START_TEST(thread)
{
    if (!start_cuda()) return;
    test_threads("many threads", THREADS, 0);
    test_threads("small stacks", 4, 64 << 10);
#ifdef _WIN32
    test_fibers();
    test_suspension();
#endif
}
