/* Stream callbacks and host functions. */

#include "common.h"

#define FUNCTION_COUNT 10000

static CUstream stream;

struct visit
{
    atomic_int count;
    uintptr_t thread;
    CUstream stream;
    CUresult status;
};

static void count_call(void *counter)
{
    ++*(atomic_int *)counter;
}

static void note_host_function(void *data)
{
    struct visit *visit = data;

    visit->thread = current_thread();
    visit->count++;
}

static void note_callback(CUstream from, CUresult status, void *data)
{
    struct visit *visit = data;

    visit->stream = from;
    visit->status = status;
    note_host_function(visit);
}

static void check_visit(const char *name, struct visit *visit)
{
    CHECK(cuCtxSynchronize());
    ok(visit->count == 1, "%s ran %d times\n", name, visit->count);
    observe("%s on the caller's thread = %d", name, visit->thread == current_thread());
    visit->count = 0;
}

static void test_each_form(void)
{
    struct visit visit = {.status = CUDA_ERROR_UNKNOWN};

    CHECK(cuStreamAddCallback(stream, note_callback, &visit, 0));
    check_visit("cuStreamAddCallback", &visit);
    ok(visit.stream == stream && !visit.status, "got stream %p and status %d\n", visit.stream, visit.status);
    CHECK(cuStreamAddCallback_ptsz(NULL, note_callback, &visit, 0));
    check_visit("cuStreamAddCallback_ptsz", &visit);
    CHECK(cuLaunchHostFunc(stream, note_host_function, &visit));
    check_visit("cuLaunchHostFunc", &visit);
    CHECK(cuLaunchHostFunc_ptsz(NULL, note_host_function, &visit));
    check_visit("cuLaunchHostFunc_ptsz", &visit);
    OBSERVE("NULL callback", cuStreamAddCallback(stream, NULL, NULL, 0));
    OBSERVE("NULL host function", cuLaunchHostFunc(stream, NULL, NULL));

    if (!need_version(13020, "cuLaunchHostFunc_v2")) return;
    CHECK(cuLaunchHostFunc_v2(stream, note_host_function, &visit, CU_HOST_TASK_SPINWAIT));
    check_visit("cuLaunchHostFunc_v2", &visit);
    CHECK(cuLaunchHostFunc_v2_ptsz(NULL, note_host_function, &visit, CU_HOST_TASK_BLOCKING));
    check_visit("cuLaunchHostFunc_v2_ptsz", &visit);
}

static uint32_t *shared_word;

static void expect_word(void *expected)
{
    sleep_ms(2); /* time for the next fill to overtake, if it could */
    ok(*shared_word == (uintptr_t)expected, "callback %p saw %u\n", expected, *shared_word);
}

static void test_stream_order(void)
{
    CHECK(cuMemAllocHost_v2((void **)&shared_word, sizeof(*shared_word)));
    for (uintptr_t i = 1; i <= 20; i++)
    {
        CHECK(cuMemsetD32Async((CUdeviceptr)shared_word, i, 1, stream));
        CHECK(cuLaunchHostFunc(stream, expect_word, (void *)i));
    }
    CHECK(cuStreamSynchronize(stream));
    CHECK(cuMemFreeHost(shared_word));
}

static void block(void *stage)
{
    ++*(atomic_int *)stage;
    wait_for(stage, 2);
}

static void test_blocked_callback(void)
{
    atomic_int stage = 0, neighbours = 0, strangers = 0;
    CUcontext other = NULL;
    CUstream second = NULL;

    CHECK(cuStreamCreate(&second, CU_STREAM_NON_BLOCKING));
    CHECK(cuCtxCreate_v2(&other, 0, 0));
    CHECK(cuCtxPopCurrent_v2(NULL));
    CHECK(cuLaunchHostFunc(stream, block, &stage));
    wait_for(&stage, 1);
    EXPECT(CUDA_ERROR_NOT_READY, cuStreamQuery(stream));

    CHECK(cuLaunchHostFunc(second, count_call, &neighbours));
    CHECK(cuCtxPushCurrent_v2(other));
    CHECK(cuLaunchHostFunc(NULL, count_call, &strangers));
    CHECK(cuCtxPopCurrent_v2(NULL));
    wait_for(&strangers, 1);
    sleep_ms(100); /* time for the neighbour to run, if it could */
    observe("callbacks past a blocked one = %d in its context, %d in another", neighbours, strangers);

    stage++;
    CHECK(cuCtxSynchronize());
    ok(neighbours == 1 && strangers == 1, "%d and %d callbacks ran\n", neighbours, strangers);
    CHECK(cuCtxDestroy_v2(other));
    CHECK(cuStreamDestroy_v2(second));
}

static void call_driver(UNUSED void *data)
{
    CUcontext current = NULL;
    CUdeviceptr address;
    int value;

    OBSERVE("cuDriverGetVersion in a callback", cuDriverGetVersion(&value));
    OBSERVE("cuDeviceGetCount in a callback", cuDeviceGetCount(&value));
    OBSERVE("cuCtxGetCurrent in a callback", cuCtxGetCurrent(&current));
    observe("context in a callback = %s", current == context ? "the stream's" : current ? "another" : "none");
    OBSERVE("cuMemAlloc in a callback", cuMemAlloc_v2(&address, 16));
    OBSERVE("cuStreamQuery in a callback", cuStreamQuery(stream));
}

/* The smallest block that each could leak would add up to 3 MiB. */
static void test_many_callbacks(void)
{
    atomic_int count = 0;
    size_t before = 0;

    for (int batch = 0; batch < 110; batch++)
    {
        CUresult result = CUDA_SUCCESS;

        if (batch == 10) before = resident_bytes();
        for (int i = 0; i < 1000 && !result; i++) result = cuLaunchHostFunc(stream, count_call, &count);
        if (result || cuStreamSynchronize(stream)) break;
    }
    ok(count == 110000, "%d callbacks ran\n", count);
    if (getenv("NVCUDA_TIMELINE"))
        skip("memory growth: the timeline's file is mapped\n");
    else
        ok(before && resident_bytes() < before + 2 * MIB, "memory grew from %zu to %zu\n", before,
           resident_bytes());
}

/* Function N stores N through its argument. */
#ifdef _WIN32
#define FIRST_ARGUMENT "%rcx"
#else
#define FIRST_ARGUMENT "%rdi"
#endif
extern char numbered_functions[FUNCTION_COUNT][8];
__asm__(".text\n.balign 8\nnumbered_functions:\n.set number, 0\n.rept 10000\n"
        "movl $number, (" FIRST_ARGUMENT ")\nret\n.balign 8\n.set number, number + 1\n.endr\n");

static void test_distinct_functions(void)
{
    static int results[FUNCTION_COUNT];
    int wrong = 0;

    memset(results, 0xff, sizeof(results));
    for (int i = 0; i < FUNCTION_COUNT; i++)
        wrong += !!cuLaunchHostFunc(stream, (CUhostFn)numbered_functions[i], &results[i]);
    CHECK(cuStreamSynchronize(stream));
    for (int i = 0; i < FUNCTION_COUNT; i++) wrong += results[i] != i;
    ok(!wrong, "%d functions went wrong\n", wrong);
}

#ifdef _WIN32
static DWORD tls_slot;

/* A frame-based handler, which needs a stack that Windows can walk. */
EXCEPTION_DISPOSITION continue_after_exception(EXCEPTION_RECORD *record, UNUSED void *frame,
                                               UNUSED CONTEXT *registers, UNUSED void *dispatch)
{
    SetLastError(record->ExceptionCode);
    return ExceptionContinueExecution;
}

void raise_and_handle(DWORD code, DWORD flags, DWORD count, const ULONG_PTR *arguments);
__asm__(".text\n.seh_proc raise_and_handle\nraise_and_handle:\nsubq $40, %rsp\n.seh_stackalloc "
        "40\n.seh_endprologue\n"
        ".seh_handler continue_after_exception, @except\ncall *__imp_RaiseException(%rip)\nnop\naddq $40, "
        "%rsp\nret\n.seh_endproc\n");

static void use_windows_thread(void *caller)
{
    ULONG_PTR low, high;
    void *block;

    GetCurrentThreadStackLimits(&low, &high);
    ok(low < (ULONG_PTR)&low && (ULONG_PTR)&low < high, "the callback is not on its thread's stack\n");
    ok(current_thread() != (uintptr_t)caller && !TlsGetValue(tls_slot),
       "the callback sees the caller's thread\n");
    ok(TlsSetValue(tls_slot, &low) && TlsGetValue(tls_slot) == &low, "TLS does not work\n");
    ok((block = HeapAlloc(GetProcessHeap(), 0, MIB)) && HeapFree(GetProcessHeap(), 0, block),
       "the heap does not work\n");
    raise_and_handle(0x1234, 0, 0, NULL);
    ok(GetLastError() == 0x1234, "the handler did not run\n");
}

static void test_windows_thread(void)
{
    TlsSetValue(tls_slot = TlsAlloc(), &tls_slot);
    CHECK(cuLaunchHostFunc(stream, use_windows_thread, (void *)current_thread()));
    SetLastError(77);
    cuStreamSynchronize(stream);
    ok(GetLastError() == 77 && TlsGetValue(tls_slot) == &tls_slot,
       "the callback changed the caller's thread\n");
}
#endif

static void test_context_error(void)
{
    struct visit callback = {0}, host_function = {0};
    static atomic_int stage;

    /* The mock driver could crash before the callbacks are queued, and would then refuse them. */
    if (on_mock_driver) CHECK(cuLaunchHostFunc(stream, block, &stage));
    CHECK(cuLaunchKernel(load_kernel("crash"), 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL));
    CHECK(cuLaunchHostFunc(stream, note_host_function, &host_function));
    CHECK(cuStreamAddCallback(stream, note_callback, &callback, 0));
    stage++;
    OBSERVE("wait after a crash", cuStreamSynchronize(stream));
    wait_for(&callback.count, 1);
    ok(callback.status, "the callback got no error\n");
    observe("after a crash = status %d, %d host function calls", callback.status, host_function.count);
}

START_TEST(callback)
{
    if (!start_cuda()) return;
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    test_each_form();
    test_stream_order();
    test_blocked_callback();
    CHECK(cuLaunchHostFunc(stream, call_driver, NULL));
    test_many_callbacks();
    test_distinct_functions();
#ifdef _WIN32
    test_windows_thread();
#endif
    test_context_error(); /* last: the process cannot use CUDA after it */
}
