/* Windows threads that run the callbacks of the driver's own threads, which Wine does not know. */

#include "callbacks.h"

/* Those still starting too. It has a cache line to itself, since workers write it for every callback. */
static struct
{
    _Alignas(64) volatile LONG count;
} idle_workers;
static volatile bool requested, started;

static bool start_worker(void);

static void serve(struct callback *callback)
{
    route_calls_by_thread();
    run_callback(callback);
}

static DWORD WINAPI worker(UNUSED void *argument)
{
    struct serve_callbacks_params params = {.wait = true};

    started = true;
    while (!unix_call(unix_serve_callbacks, &params) && params.callback)
    {
        /* Keep a spare, so that a callback that blocks holds up no other. */
        if (!InterlockedDecrement(&idle_workers.count)) start_worker();
        serve(params.callback);
        InterlockedIncrement(&idle_workers.count);
    }
    return 0;
}

static bool start_worker(void)
{
    HANDLE thread;

    InterlockedIncrement(&idle_workers.count);
    if ((thread = CreateThread(NULL, 0, worker, NULL, 0, NULL))) return CloseHandle(thread);
    InterlockedDecrement(&idle_workers.count);
    ERR("cannot start a thread for callbacks (error %lu)", GetLastError());
    return false;
}

CUresult use_stub_with_worker(void *function, callback_adapter adapter)
{
    static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;

    if (!requested && driver_is_open() && !RtlDllShutdownInProgress())
    {
        EnterCriticalSection(&lock);
        if (!requested) requested = start_worker();
        LeaveCriticalSection(&lock);
        if (!requested) return CUDA_ERROR_OUT_OF_MEMORY;
    }
    return use_stub(function, adapter);
}

static bool stream_is_busy(CUstream stream)
{
    CUstreamCaptureStatus capture;

    /* A query would invalidate a capture, in which nothing runs anyway. */
    if (driver_cuStreamIsCapturing(stream, &capture) || capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return false;
    return driver_cuStreamQuery(stream) == CUDA_ERROR_NOT_READY;
}

/* No thread starts while this one is in DllMain, so waiting for the stream there would never end. */
static void stand_in_for_worker(CUstream stream)
{
    struct serve_callbacks_params params = {.wait = false};

    while (!unix_call(unix_serve_callbacks, &params))
    {
        if (params.callback)
            serve(params.callback);
        else if (stream_is_busy(stream))
            Sleep(1);
        else
            break;
    }
}

CUresult forward_to_stream(struct call *call, CUstream stream)
{
    CUresult result;

    if (!requested) return forward(call);
    /* A graph launch seldom has a host node, and is too frequent to pay for waking a worker. */
    if (call->id != call_cuGraphLaunch && call->id != call_cuGraphLaunch_ptsz)
        unix_call(unix_expect_callback, NULL);
    if ((result = forward(call)) || started || !holds_loader_lock() || RtlDllShutdownInProgress())
        return result;
    stand_in_for_worker(!stream && functions[call->id].per_thread ? CU_STREAM_PER_THREAD : stream);
    return result;
}
