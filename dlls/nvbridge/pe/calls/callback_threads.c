/* Windows threads that run the callbacks of the driver's own threads, which Wine does not know. */

#include "calls.h"

#define KEPT_THREADS 2
/* Further threads retire once there has been no shortage for this long. */
#define RETIREMENT_MS 1000
#define START_PATIENCE_MS 1000
#define RETRY_MS 100

/* The count has a cache line to itself, since it is written for every callback. */
static struct
{
    _Alignas(64) volatile LONG count;
} idle_threads;

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static HANDLE starting;                   /* a callback thread that does not run yet */
static volatile bool needs_thread = true; /* set when no thread is idle, until a new thread runs */
static volatile bool started, failing;
static volatile DWORD last_shortage;

static DWORD WINAPI callback_thread(void *argument);

static void report_failure(const char *cause, DWORD error)
{
    if (!failing) ERR("cannot start a thread for callbacks (%s %lu); it will be tried again", cause, error);
    failing = true;
}

/* Wine can also fail a thread after CreateThread has succeeded, as when descriptors run out. */
static void start_thread(void)
{
    DWORD status;

    EnterCriticalSection(&lock);
    if (starting && GetExitCodeThread(starting, &status) && status != STILL_ACTIVE)
    {
        report_failure("it ended at once, perhaps for lack of file descriptors, with status", status);
        CloseHandle(starting);
        starting = NULL;
    }
    if (!starting && !idle_threads.count &&
        !(starting = CreateThread(NULL, 0, callback_thread, NULL, 0, NULL)))
        report_failure("error", GetLastError());
    needs_thread = starting || !idle_threads.count;
    last_shortage = GetTickCount();
    LeaveCriticalSection(&lock);
}

static void note_thread_started(void)
{
    EnterCriticalSection(&lock);
    CloseHandle(starting);
    starting = NULL;
    InterlockedIncrement(&idle_threads.count);
    needs_thread = failing = false;
    started = true;
    LeaveCriticalSection(&lock);
}

static bool retires(void)
{
    LONG idle = idle_threads.count;

    return idle > KEPT_THREADS && GetTickCount() - last_shortage >= RETIREMENT_MS &&
           InterlockedCompareExchange(&idle_threads.count, idle - 1, idle) == idle;
}

static DWORD WINAPI callback_thread(UNUSED void *argument)
{
    struct serve_callbacks_params params = {.wait_ms = WAIT_FOR_EVER};

    note_thread_started();
    while (!unix_call(unix_serve_callbacks, &params))
    {
        if (params.callback)
        {
            /* Keep a spare, so that a callback that blocks holds up no other. */
            if (!InterlockedDecrement(&idle_threads.count)) start_thread();
            run_callback(params.callback);
            InterlockedIncrement(&idle_threads.count);
        }
        else if (retires())
            break;
        if (idle_threads.count <= KEPT_THREADS)
            params.wait_ms = WAIT_FOR_EVER;
        else
            params.wait_ms = GetTickCount() - last_shortage < RETIREMENT_MS ? RETIREMENT_MS : 0;
    }
    return 0;
}

static bool wants_thread(const struct call *call)
{
    return is_open(library_of(call)) && !RtlDllShutdownInProgress();
}

static void request_thread(const struct call *call)
{
    if (!needs_thread || !wants_thread(call)) return;
    unixlib.shared.has_callback_threads = true;
    start_thread();
}

/* A thread that is merely held up, as by another thread's DllMain, counts as running. */
static bool first_thread_runs(const struct call *call)
{
    for (int waited = 0; !started && wants_thread(call); waited++)
    {
        if (holds_loader_lock()) return false;
        if (waited == START_PATIENCE_MS || (failing && waited > RETRY_MS)) return !failing;
        Sleep(1);
        if (waited % (RETRY_MS / 2) == RETRY_MS / 2 - 1) start_thread();
    }
    return true;
}

api_status use_async_trampoline(const struct call *call, void *function)
{
    request_thread(call);
    return use_trampoline(call, function);
}

api_status forward_with_callback_thread(struct call *call)
{
    request_thread(call);
    if (first_thread_runs(call) || holds_loader_lock()) return forward_call(call);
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
        if ((status = use_trampoline(call, (char *)call + param->offset))) return status;
    }
    return is_late ? forward_with_callback_thread(call) : forward_call(call);
}

api_status forward_to_queue(struct call *call, void *queue, bool (*is_busy)(void *queue))
{
    void *function = argument_place(call, ARG_LATE_CALLBACK);
    struct serve_callbacks_params params = {.wait_ms = 0};
    api_status status;

    if (function && (status = use_async_trampoline(call, function))) return status;
    /* Waking a callback thread early costs time, so only a call that passes a callback does it. */
    if (function) unix_call(unix_expect_callback, NULL);
    if ((status = forward_call(call)) || !unixlib.shared.has_callback_threads || first_thread_runs(call))
        return status;

    /* With no callback thread, a wait for the queue would never end. So run the callbacks here. */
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
