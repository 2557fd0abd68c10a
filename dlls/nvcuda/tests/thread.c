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

static void check_stack_and_work(void *rounds)
{
    size_t left = (char *)__builtin_frame_address(0) - stack_end();

    ok(left <= SMALL_STACK, "the stack has %u bytes left\n", (unsigned int)left);
    work(rounds);
}

static void work_on_small_stack(void *rounds)
{
    run_on_small_stack(check_stack_and_work, rounds);
}

static void test_threads(const char *what, int count, void (*run)(void *))
{
    struct thread *threads[THREADS];

    rounds_done = 0;
    for (int i = 0; i < count; i++) threads[i] = start_thread(run, (void *)10);
    for (int i = 0; i < count; i++) join_thread(threads[i]);
    ok(rounds_done == 10 * count, "%s: %d rounds\n", what, rounds_done);
}

#ifdef _WIN32
static void WINAPI work_in_fiber(void *home)
{
    for (;;)
    {
        work_on_small_stack((void *)5);
        SwitchToFiber(home);
    }
}

static void test_fibers(void)
{
    void *home = ConvertThreadToFiber(NULL), *fibers[4];

    rounds_done = 0;
    for (size_t i = 0; i < ARRAY_SIZE(fibers); i++) fibers[i] = CreateFiber(0, work_in_fiber, home);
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
static _Atomic uintptr_t caller_stack_end, caller_stack_top;

static DWORD WINAPI work_until_stopped(UNUSED void *argument)
{
    caller_stack_end = (uintptr_t)stack_end();
    caller_stack_top = (uintptr_t)__builtin_frame_address(0);
    while (!may_stop) work((void *)50);
    return 0;
}

static uintptr_t suspend_for_stack_pointer(HANDLE thread)
{
    CONTEXT registers = {.ContextFlags = CONTEXT_FULL};

    SuspendThread(thread);
    ok(GetThreadContext(thread, &registers), "no registers: error %lu\n", GetLastError());
    ResumeThread(thread);
    return registers.Rsp;
}

/* Suspends the calling thread and the callback thread, as a garbage collector does. */
static void test_suspension(void)
{
    int off_stack = 0, rounds_before = 0, after_progress = 0;
    HANDLE caller, callback_thread;
    DWORD callback_thread_id = 0;

    CHECK(cuLaunchHostFunc(NULL, note_thread, &callback_thread_id));
    CHECK(cuCtxSynchronize());
    rounds_done = 0;
    caller = CreateThread(NULL, 0, work_until_stopped, NULL, 0, NULL);
    callback_thread = OpenThread(THREAD_ALL_ACCESS, FALSE, callback_thread_id);
    wait_for(&rounds_done, 1);
    /* A thread that has not run since the last suspension would only show the same place again. */
    while (after_progress < 500)
    {
        uintptr_t pointer = suspend_for_stack_pointer(caller);

        /* The collector scans from there, so it must never see the stack that the driver runs on. */
        off_stack += pointer < caller_stack_end || pointer > caller_stack_top;
        suspend_for_stack_pointer(callback_thread);
        after_progress += rounds_done > rounds_before;
        rounds_before = rounds_done;
        Sleep(1);
    }
    may_stop = true;
    WaitForSingleObject(caller, INFINITE);
    ok(!off_stack, "the stack pointer was off the thread's stack %d times\n", off_stack);
    CloseHandle(caller);
    CloseHandle(callback_thread);
}
#endif

START_TEST(thread)
{
    if (!start_cuda()) return;
    test_threads("many threads", THREADS, work);
    test_threads("small stacks", 4, work_on_small_stack);
#ifdef _WIN32
    test_fibers();
    test_suspension();
#endif
}
