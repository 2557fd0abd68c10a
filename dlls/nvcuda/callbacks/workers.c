/* Windows threads that run the callbacks of the driver's own threads, which Wine does not know. */

#include "callbacks.h"

#define KEPT_WORKERS 2
/* Further ones retire when there have been enough for this long. */
#define RETIREMENT_MS 1000
#define START_PATIENCE_MS 1000
#define RETRY_MS 100

/* It has a cache line to itself, since workers write it for every callback. */
static struct
{
    _Alignas(64) volatile LONG count;
} idle_workers;

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static HANDLE starting;                   /* a worker that does not run yet */
static volatile bool needs_worker = true; /* from when one is missing until it runs */
static volatile bool started, failing;
static volatile DWORD last_shortage;

static DWORD WINAPI worker(void *argument);

static void report_failure(const char *cause, DWORD error)
{
    if (!failing) ERR("cannot start a thread for callbacks (%s %lu); it will be tried again", cause, error);
    failing = true;
}

/* Wine can also fail a thread after CreateThread has succeeded, as when descriptors run out. */
static void start_worker(void)
{
    DWORD status;

    EnterCriticalSection(&lock);
    if (starting && GetExitCodeThread(starting, &status) && status != STILL_ACTIVE)
    {
        report_failure("it ended at once, perhaps for lack of file descriptors, with status", status);
        CloseHandle(starting);
        starting = NULL;
    }
    if (!starting && !idle_workers.count && !(starting = CreateThread(NULL, 0, worker, NULL, 0, NULL)))
        report_failure("error", GetLastError());
    needs_worker = starting || !idle_workers.count;
    last_shortage = GetTickCount();
    LeaveCriticalSection(&lock);
}

static void report_for_work(void)
{
    EnterCriticalSection(&lock);
    CloseHandle(starting);
    starting = NULL;
    InterlockedIncrement(&idle_workers.count);
    needs_worker = failing = false;
    started = true;
    LeaveCriticalSection(&lock);
}

static bool retires(void)
{
    LONG idle = idle_workers.count;

    return idle > KEPT_WORKERS && GetTickCount() - last_shortage >= RETIREMENT_MS &&
           InterlockedCompareExchange(&idle_workers.count, idle - 1, idle) == idle;
}

static DWORD WINAPI worker(UNUSED void *argument)
{
    struct serve_callbacks_params params = {.wait_ms = WAIT_FOR_EVER};

    report_for_work();
    while (!unix_call(unix_serve_callbacks, &params))
    {
        if (params.callback)
        {
            /* Keep a spare, so that a callback that blocks holds up no other. */
            if (!InterlockedDecrement(&idle_workers.count)) start_worker();
            run_callback(params.callback);
            InterlockedIncrement(&idle_workers.count);
        }
        else if (retires())
            break;
        if (idle_workers.count <= KEPT_WORKERS)
            params.wait_ms = WAIT_FOR_EVER;
        else
            params.wait_ms = GetTickCount() - last_shortage < RETIREMENT_MS ? RETIREMENT_MS : 0;
    }
    return 0;
}

static void request_worker(void)
{
    if (!needs_worker || !driver_is_open() || RtlDllShutdownInProgress()) return;
    unixlib.shared.has_workers = true;
    start_worker();
}

/* A thread that is merely held up, as by another thread's DllMain, counts as running. */
static bool first_worker_runs(void)
{
    for (int waited = 0; !started && driver_is_open() && !RtlDllShutdownInProgress(); waited++)
    {
        if (holds_loader_lock()) return false;
        if (waited == START_PATIENCE_MS || (failing && waited > RETRY_MS)) return !failing;
        Sleep(1);
        if (waited % (RETRY_MS / 2) == RETRY_MS / 2 - 1) start_worker();
    }
    return true;
}

CUresult use_stub_with_worker(void *function, callback_adapter adapter)
{
    request_worker();
    return use_stub(function, adapter);
}

CUresult forward_with_worker(struct call *call)
{
    request_worker();
    return first_worker_runs() || holds_loader_lock() ? forward(call) : CUDA_ERROR_OUT_OF_MEMORY;
}

static bool stream_is_busy(CUstream stream)
{
    CUstreamCaptureStatus capture;

    /* A query would invalidate a capture, in which nothing runs anyway. */
    if (driver_cuStreamIsCapturing(stream, &capture) || capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return false;
    return driver_cuStreamQuery(stream) == CUDA_ERROR_NOT_READY;
}

/* With no worker, a wait for the stream would never end. */
static void stand_in_for_worker(CUstream stream)
{
    struct serve_callbacks_params params = {.wait_ms = 0};

    while (!unix_call(unix_serve_callbacks, &params))
    {
        if (params.callback)
            run_callback(params.callback);
        else if (!started && stream_is_busy(stream))
            Sleep(1);
        else
            break;
    }
}

CUresult forward_to_stream(struct call *call, CUstream stream)
{
    CUresult result;

    if (!unixlib.shared.has_workers) return forward(call);
    /* A graph launch seldom has a host node, and is too frequent to pay for waking a worker. */
    if (call->id != call_cuGraphLaunch && call->id != call_cuGraphLaunch_ptsz)
        unix_call(unix_expect_callback, NULL);
    if ((result = forward(call)) || first_worker_runs()) return result;
    stand_in_for_worker(!stream && functions[call->id].per_thread ? CU_STREAM_PER_THREAD : stream);
    return result;
}
