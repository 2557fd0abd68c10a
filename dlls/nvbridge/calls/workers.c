/* Windows threads that run the callbacks of the driver's own threads, which Wine does not know. */

#include "calls.h"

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

static bool wants_worker(const struct call *call)
{
    return is_open(library_of(call)) && !RtlDllShutdownInProgress();
}

static void request_worker(const struct call *call)
{
    if (!needs_worker || !wants_worker(call)) return;
    unixlib.shared.has_workers = true;
    start_worker();
}

/* A thread that is merely held up, as by another thread's DllMain, counts as running. */
static bool first_worker_runs(const struct call *call)
{
    for (int waited = 0; !started && wants_worker(call); waited++)
    {
        if (holds_loader_lock()) return false;
        if (waited == START_PATIENCE_MS || (failing && waited > RETRY_MS)) return !failing;
        Sleep(1);
        if (waited % (RETRY_MS / 2) == RETRY_MS / 2 - 1) start_worker();
    }
    return true;
}

api_status use_stub_with_worker(const struct call *call, void *function)
{
    request_worker(call);
    return use_stub(call, function);
}

api_status forward_with_worker(struct call *call)
{
    request_worker(call);
    if (first_worker_runs(call) || holds_loader_lock()) return forward_call(call);
    return own_error(library_of(call), library_of(call)->errors.no_memory);
}

api_status forward_with_callback(struct call *call)
{
    const struct function_info *function = function_of(call);
    bool is_late = false;
    api_status status;

    FOR_EACH_PARAM (function)
    {
        if (param->role != ARG_CALLBACK && param->role != ARG_LATE_CALLBACK) continue;
        is_late |= param->role == ARG_LATE_CALLBACK && argument_value(call, param);
        if ((status = use_stub(call, (char *)call + param->offset))) return status;
    }
    return is_late ? forward_with_worker(call) : forward_call(call);
}

api_status forward_to_queue(struct call *call, void *queue, bool (*is_busy)(void *queue))
{
    void *function = argument_place(call, ARG_LATE_CALLBACK);
    struct serve_callbacks_params params = {.wait_ms = 0};
    api_status status;

    if (function && (status = use_stub_with_worker(call, function))) return status;
    /* A call with no callback of its own seldom leads to one, and so does not pay for waking a worker. */
    if (function) unix_call(unix_expect_callback, NULL);
    if ((status = forward_call(call)) || !unixlib.shared.has_workers || first_worker_runs(call))
        return status;

    /* With no worker, a wait for the queue would never end. So this thread stands in. */
    while (!unix_call(unix_serve_callbacks, &params))
    {
        if (params.callback)
            run_callback(params.callback);
        else if (!started && is_busy(queue))
            Sleep(1);
        else
            break;
    }
    return status;
}
