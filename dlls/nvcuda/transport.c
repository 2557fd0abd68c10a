/* Opens and closes the route to the driver, and turns a call that went wrong on it into a CUDA error. */

#include "nvcuda_private.h"

#define PEB_LOADER_LOCK_OFFSET 0x110

static NTSTATUS route_closed(uint64_t handle, unsigned int code, void *params);

unix_dispatcher volatile driver_route = route_closed;
HANDLE const volatile *loader_lock_owner;

/* What every call gets once the route is closed. */
static volatile NTSTATUS closed_status = STATUS_DLL_NOT_FOUND;
static struct open_driver_params opening;

static NTSTATUS route_closed(UNUSED uint64_t handle, UNUSED unsigned int code, UNUSED void *params)
{
    static LONG reported;

    /* Not at the load, since many programs only look whether the DLL is there. */
    if (*opening.error && !InterlockedExchange(&reported, TRUE))
        ERR("cannot load libcuda.so.1, the library of NVIDIA's Linux driver: %s", opening.error);
    return closed_status;
}

static void close_route(NTSTATUS status)
{
    closed_status = status;
    driver_route = route_closed;
}

bool driver_is_open(void)
{
    return driver_route != route_closed;
}

bool holds_loader_lock(void)
{
    return *loader_lock_owner == ULongToHandle(GetCurrentThreadId());
}

void prepare_if_exiting(void)
{
    if (RtlDllShutdownInProgress()) unix_call(unix_prepare_exit_call, NULL);
}

static NTSTATUS add_caller(void)
{
    MEMORY_BASIC_INFORMATION stack;
    void *address = NULL;

    unix_call(unix_find_stack, &address);
    VirtualQuery(address, &stack, sizeof(stack));
    return unix_call(unix_add_caller, stack.AllocationBase);
}

/* An exception or a longjmp() out of a callback skips the rest of the driver's call, as on Linux. */
static __attribute__((used)) EXCEPTION_DISPOSITION drop_call(UNUSED EXCEPTION_RECORD *record, void **frame)
{
    unix_call(unix_drop_call, frame[6]);
    return ExceptionContinueSearch;
}

/* Calls run_callback() in a frame whose handler is drop_call(), with the argument in its home slot. */
void run_callback_guarded(struct callback *callback);
__asm__(".text\n"
        ".seh_proc run_callback_guarded\n"
        "run_callback_guarded:\n"
        "    movq %rcx, 8(%rsp)\n"
        "    subq $40, %rsp\n"
        "    .seh_stackalloc 40\n"
        "    .seh_endprologue\n"
        "    .seh_handler drop_call, @unwind\n"
        "    call run_callback\n"
        "    nop\n"
        "    addq $40, %rsp\n"
        "    ret\n"
        ".seh_endproc\n");

static NTSTATUS run_due_callback(void)
{
    struct callback *callback = NULL;

    unix_call(unix_get_due_callback, &callback);
    run_callback_guarded(callback);
    return enter_driver(unix_resume_call, callback);
}

/* The driver's frames were thrown away, so its locks may be held for ever. */
static CUresult give_up_after_fault(const struct call *call, NTSTATUS status)
{
    bool is_fatal = status == STATUS_ASSERTION_FAILURE || status == STATUS_BREAKPOINT ||
                    status == STATUS_FLOAT_MULTIPLE_TRAPS || status == STATUS_INTEGER_DIVIDE_BY_ZERO;
    struct line line = {0};

    close_route(STATUS_DEVICE_REMOVED);
    unix_call(unix_give_up_driver, NULL);
    line_add(&line, "the driver faulted in ");
    add_call_name(&line, call);
    line_add(&line, ", with exception %#lx", status);
    if (status == STATUS_STACK_OVERFLOW) line_add(&line, ", since it ran out of stack");
    if (status == STATUS_GUARD_PAGE_VIOLATION || status == STATUS_ACCESS_VIOLATION)
        line_add(&line, ", at %s %#llx, which no handler of the program can make usable for it",
                 status == STATUS_ACCESS_VIOLATION ? "address" : "the guard page",
                 unixlib.shared.fault_address);
    ERR("%s; %s", line.text, is_fatal ? "ending the process" : "all later calls fail");
    if (is_fatal) TerminateProcess(GetCurrentProcess(), status);
    return CUDA_ERROR_UNKNOWN;
}

static CUresult call_failed(const struct call *call, NTSTATUS status)
{
    const char *name = functions[call->id].name;

    switch (status)
    {
    case STATUS_DLL_NOT_FOUND:
        return call->id == call_cuInit ? CUDA_ERROR_NO_DEVICE : CUDA_ERROR_NOT_INITIALIZED;
    case STATUS_PROCESS_IS_TERMINATING: return CUDA_ERROR_DEINITIALIZED;
    case STATUS_DEVICE_REMOVED: return CUDA_ERROR_UNKNOWN;
    case STATUS_NO_MEMORY: return CUDA_ERROR_OUT_OF_MEMORY;
    case STATUS_CALL_STUCK:
        if (!RtlDllShutdownInProgress())
        {
            ERR("%s is stuck behind the call that faulted; abandoning it", name);
            return CUDA_ERROR_UNKNOWN;
        }
        ERR("%s is stuck behind a thread that the exit killed; giving the driver up", name);
        close_route(STATUS_PROCESS_IS_TERMINATING);
        return CUDA_ERROR_DEINITIALIZED;
    case STATUS_PROCEDURE_NOT_FOUND:
        if (first_time(call->id)) ERR("this libcuda.so.1 has no %s; it needs a newer NVIDIA driver", name);
        return CUDA_ERROR_NOT_SUPPORTED;
    default: return give_up_after_fault(call, status);
    }
}

CUresult finish_call(struct call *call, NTSTATUS status)
{
    if (status == STATUS_UNKNOWN_CALLER && !(status = add_caller()))
        status = enter_driver(unix_call_driver, call);
    while (status == STATUS_CALLBACK_DUE) status = run_due_callback();
    write_kernel_output();
    return status < 0 ? call_failed(call, status) : (CUresult)status;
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
    if (!load_unixlib(module) || unix_call(unix_attach, &unixlib)) return;
    sync_environment();
    opening = (struct open_driver_params){"it faulted while loading"};
    if (unix_call(unix_open_driver, &opening)) return;
    *opening.error = 0;
    driver_route = __wine_unix_call_dispatcher;
}

void transport_detach(void)
{
    unix_call(unix_detach, NULL);
    write_kernel_output();
    close_route(STATUS_PROCESS_IS_TERMINATING);
}
