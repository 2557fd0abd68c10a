/* Callbacks that belong to no stream: occupancy, logs, notifications and core dumps. */

#include <setjmp.h>
#include <time.h>

#include "common.h"

#ifndef _WIN32
#include <unistd.h>
#define GetCurrentProcessId getpid
#endif

static uintptr_t main_thread;
static atomic_int calls, calls_elsewhere;

static void note_call(void)
{
    calls_elsewhere += current_thread() != main_thread;
    calls++;
}

/* Each text is new, so that no cache spares the driver from loading and running its compiler. */
static void check_compiler(const char *when)
{
    static int count;
    CUmodule module = NULL;
    CUresult result;
    char ptx[160];

    snprintf(ptx, sizeof(ptx),
             ".version 6.3\n.target sm_52\n.address_size 64\n.visible .entry k%d_%llx() { ret; }\n", count++,
             (unsigned long long)time(NULL));
    result = cuModuleLoadData(&module, ptx);
    ok(!result, "compiling %s returned %d\n", when, result);
    if (!result) CHECK(cuModuleUnload(module));
}

static size_t shared_memory_for(int block_size)
{
    CUcontext current = NULL;

    note_call();
    CHECK(cuCtxGetCurrent(&current));
    ok(current == context, "the callback has another context\n");
    return block_size > 256 ? 1000 * MIB : 1024;
}

static void test_occupancy(void)
{
    CUfunction fill = load_kernel("fill");
    int grid = 0, block = 0;

    CHECK(cuOccupancyMaxPotentialBlockSize(&grid, &block, fill, shared_memory_for, 0, 0));
    ok(block == 256 && calls > 1 && !calls_elsewhere, "got %d after %d calls, %d elsewhere\n", block, calls,
       calls_elsewhere);
    block = 0;
    CHECK(cuOccupancyMaxPotentialBlockSizeWithFlags(&grid, &block, fill, shared_memory_for, 0, 0,
                                                    CU_OCCUPANCY_DEFAULT));
    ok(block == 256 && !calls_elsewhere, "got %d, with %d calls elsewhere\n", block, calls_elsewhere);
    CHECK(cuOccupancyMaxPotentialBlockSize(&grid, &block, fill, NULL, 0, 0));
    observe("block size with no callback = %d", block);
}

static CUfunction nested_function;
static jmp_buf way_out;

static size_t nest(UNUSED int block_size)
{
    static int depth;
    int grid, block = 0;

    if (calls++ >= 20) return 0;
    if (++depth == 20) check_compiler("deep in callbacks");
    CHECK(cuOccupancyMaxPotentialBlockSize(&grid, &block, nested_function, nest, 0, 0));
    ok(block == 1024, "got %d at depth %d\n", block, depth);
    depth--;
    return 0;
}

static size_t jump_out(UNUSED int block_size)
{
    longjmp(way_out, 1);
}

static void test_nesting_and_leaving(void)
{
    static volatile int jumps;
    int grid, block;

    nested_function = load_kernel("fill");
    calls = 0;
    nest(0);
    /* The callback jumps out, as a C++ exception would. Frames that stayed behind would use up the stack. */
    if (setjmp(way_out)) jumps++;
    if (jumps < 10000) cuOccupancyMaxPotentialBlockSize(&grid, &block, nested_function, jump_out, 0, 0);
    ok(jumps == 10000, "the call returned after %d jumps\n", jumps);
    check_compiler("after jumps out of callbacks");
}

static void on_log(void *data, CUlogLevel level, char *message, size_t length)
{
    CUcontext current = NULL;

    note_call();
    ok(data == &calls && level == CU_LOG_LEVEL_ERROR && length && strlen(message) + 1 >= length,
       "got %p, %d, %s\n", data, level, message);
    CHECK(cuCtxGetCurrent(&current));
    ok(current == context, "the callback has another context\n");
}

static void test_logs(void)
{
    CUlogsCallbackHandle handle = NULL;

    if (!need_version(12090, "log callbacks")) return;
    calls = calls_elsewhere = 0;
    CHECK(cuLogsRegisterCallback(on_log, &calls, &handle));
    EXPECT(CUDA_ERROR_INVALID_VALUE, cuMemAlloc_v2(NULL, 0));
    ok(calls && !calls_elsewhere, "%d calls inside the failing one, %d elsewhere\n", calls, calls_elsewhere);
    check_compiler("with a log callback");
    CHECK(cuLogsUnregisterCallback(handle));
    calls = 0;
    EXPECT(CUDA_ERROR_INVALID_VALUE, cuMemAlloc_v2(NULL, 0));
    ok(!calls, "called after it was unregistered\n");
}

static CUasyncCallbackHandle notified_handle;

static void on_notification(CUasyncNotificationInfo *info, void *data, CUasyncCallbackHandle handle)
{
    ok(data == &calls && info->info.overBudget.bytesOverBudget == 5ull << 32, "got other arguments\n");
    notified_handle = handle;
    note_call();
}

static void test_notifications(void)
{
    CUasyncCallbackHandle handle = NULL;
    CUresult result;

    if (!need_version(12040, "notifications")) return;
    calls = calls_elsewhere = 0;
    result = cuDeviceRegisterAsyncNotification(0, on_notification, &calls, &handle);
    if (need_mock_driver("going over budget"))
    {
        wait_for(&calls, 1);
        ok(calls_elsewhere == 1 && notified_handle == handle, "got a wrong notification\n");
    }
    else
        OBSERVE("register for notifications", result);
    if (!result) CHECK(cuDeviceUnregisterAsyncNotification(0, handle));
}

static void on_core_dump(void *order, int process, CUdevice device)
{
    ok(calls == (intptr_t)order && process == (int)GetCurrentProcessId() && !device, "got %p, %d, %d\n",
       order, process, device);
    note_call();
}

static void test_core_dumps(void)
{
    CUcoredumpCallbackHandle start = NULL, complete = NULL;

    if (!need_version(13020, "core dump callbacks") ||
        !need_mock_driver("a core dump that spares the process"))
        return;
    calls = 0;
    CHECK(cuCoredumpRegisterStartCallback(on_core_dump, (void *)0, &start));
    CHECK(cuCoredumpRegisterCompleteCallback(on_core_dump, (void *)1, &complete));
    CHECK(cuLaunchKernel(load_kernel("crash"), 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    wait_for(&calls, 2);
    CHECK(cuCoredumpDeregisterStartCallback(start));
    CHECK(cuCoredumpDeregisterCompleteCallback(complete));
}

START_TEST(hook)
{
    if (!start_cuda()) return;
    main_thread = current_thread();
    test_logs(); /* first, while the driver has not loaded its compiler */
    test_occupancy();
    test_nesting_and_leaving();
    test_notifications();
    test_core_dumps();
}
