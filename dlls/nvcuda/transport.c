/* Chooses the route that calls take to the driver, and turns a failed route into a CUDA error. */

#include "nvcuda_private.h"

#define PEB_LOADER_LOCK_OFFSET 0x110

static NTSTATUS route_opening(uint64_t handle, unsigned int code, void *call);

/* A route gives way only to a later one. */
enum route
{
    ROUTE_OPENING,
    ROUTE_DISPATCHER,
    ROUTE_BY_THREAD,
    ROUTE_DIRECT,
    ROUTE_NO_DRIVER,
    ROUTE_DETACHED
};

unix_dispatcher volatile driver_route = route_opening;
HANDLE const volatile *loader_lock_owner;

static volatile enum route route;
static CRITICAL_SECTION route_lock = STATIC_CRITICAL_SECTION;

static NTSTATUS route_opening(uint64_t handle, unsigned int code, void *call)
{
    driver_is_open();
    return driver_route(handle, code, call);
}

static NTSTATUS route_by_thread(uint64_t handle, UNUSED unsigned int code, void *call)
{
    return __wine_unix_call_dispatcher(handle, unix_call_for_thread, call);
}

static NTSTATUS route_direct(UNUSED uint64_t handle, UNUSED unsigned int code, void *call)
{
    return call_direct(call);
}

static NTSTATUS route_closed(UNUSED uint64_t handle, UNUSED unsigned int code, UNUSED void *call)
{
    return route == ROUTE_DETACHED ? STATUS_PROCESS_IS_TERMINATING : STATUS_DLL_NOT_FOUND;
}

static void advance_route(enum route next, unix_dispatcher function)
{
    if (route >= next) return;
    EnterCriticalSection(&route_lock);
    if (route < next)
    {
        driver_route = function;
        route = next;
    }
    LeaveCriticalSection(&route_lock);
}

static void open_driver(void)
{
    struct open_driver_params params = {"it faulted while loading"};

    sync_environment();
    if (unix_call(unix_open_driver, &params))
    {
        ERR("cannot load libcuda.so.1, the library of NVIDIA's Linux driver: %s", params.error);
        advance_route(ROUTE_NO_DRIVER, route_closed);
    }
    advance_route(ROUTE_DISPATCHER, __wine_unix_call_dispatcher);
}

bool driver_is_open(void)
{
    if (route == ROUTE_OPENING)
    {
        EnterCriticalSection(&route_lock);
        if (route == ROUTE_OPENING) open_driver();
        LeaveCriticalSection(&route_lock);
    }
    return route < ROUTE_NO_DRIVER;
}

void route_calls_by_thread(void)
{
    if (driver_is_open()) advance_route(ROUTE_BY_THREAD, route_by_thread);
}

void route_calls_directly(void)
{
    if (driver_is_open()) advance_route(ROUTE_DIRECT, route_direct);
}

bool holds_loader_lock(void)
{
    return *loader_lock_owner == ULongToHandle(GetCurrentThreadId());
}

/* Inside DllMain no worker can start. ExitProcess holds the lock too, with all other threads killed. */
static NTSTATUS route_keeping_thread(struct call *call)
{
    if (!driver_is_open()) return route_closed(0, 0, call);
    return RtlDllShutdownInProgress() ? call_while_exiting(call) : call_direct(call);
}

NTSTATUS route_beside_loader(struct call *call)
{
    if (holds_loader_lock()) return route_keeping_thread(call);
    return driver_route(unixlib_handle, UNIX_CODE(call->id), call);
}

CUresult forward_direct(struct call *call)
{
    NTSTATUS status = route_keeping_thread(call);

    return status < 0 ? call_failed(call, status) : (CUresult)status;
}

CUresult call_failed(const struct call *call, NTSTATUS status)
{
    const char *name = functions[call->id].name;

    switch (status)
    {
    case STATUS_DLL_NOT_FOUND:
        return call->id == call_cuInit ? CUDA_ERROR_NO_DEVICE : CUDA_ERROR_NOT_INITIALIZED;
    case STATUS_PROCESS_IS_TERMINATING: return CUDA_ERROR_DEINITIALIZED;
    case STATUS_IO_TIMEOUT:
        ERR("%s is stuck behind a thread that the exit killed; giving the driver up", name);
        advance_route(ROUTE_DETACHED, route_closed);
        return CUDA_ERROR_DEINITIALIZED;
    case STATUS_PROCEDURE_NOT_FOUND:
        if (first_time(call->id)) ERR("this libcuda.so.1 has no %s; it needs a newer NVIDIA driver", name);
        return CUDA_ERROR_NOT_SUPPORTED;
    default: ERR("the driver faulted in %s, with exception %#lx", name, status); return CUDA_ERROR_UNKNOWN;
    }
}

NTSTATUS unix_call(enum unix_service service, void *params)
{
    return unixlib_handle ? __wine_unix_call_dispatcher(unixlib_handle, service, params)
                          : STATUS_DLL_NOT_FOUND;
}

void transport_attach(HMODULE module)
{
    const char *peb = (const char *)((TEB *)current_teb())->ProcessEnvironmentBlock;

    loader_lock_owner = &(*(CRITICAL_SECTION *const *)(peb + PEB_LOADER_LOCK_OFFSET))->OwningThread;
    unixlib.run_callback = run_callback;
    if (!load_unixlib(module) || unix_call(unix_attach, &unixlib))
        advance_route(ROUTE_NO_DRIVER, route_closed);
}

void transport_detach(void)
{
    if (route != ROUTE_OPENING) unix_call(unix_detach, NULL);
    advance_route(ROUTE_DETACHED, route_closed);
}
