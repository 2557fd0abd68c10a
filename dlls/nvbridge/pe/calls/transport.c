/* Opens and closes each library's route to the unix side, and turns a failed unix call into an API error. */

#include <string.h>

#include "calls.h"

#define PEB_LOADER_LOCK_OFFSET 0x110

static NTSTATUS no_route(UNUSED uint64_t handle, UNUSED unsigned int code, UNUSED void *params)
{
    return STATUS_PORT_DISCONNECTED;
}

static HANDLE const volatile *loader_lock_owner(void)
{
    const char *peb = (const char *)((TEB *)current_teb())->ProcessEnvironmentBlock;

    return &(*(CRITICAL_SECTION *const *)(peb + PEB_LOADER_LOCK_OFFSET))->OwningThread;
}

bool holds_loader_lock(void)
{
    return *loader_lock_owner() == ULongToHandle(GetCurrentThreadId());
}

void open_route(struct library *library)
{
    const struct library *relative = attached_libraries;

    while (relative && relative->family.first != library->family.first) relative = relative->next;
    library->route = no_route;
    library->closed_status = STATUS_DLL_NOT_FOUND;
    library->unixlib_handle = unixlib_handle;
    library->loader_lock_owner = loader_lock_owner();
    library->shared = &unixlib.shared;
    library->opening = (struct open_driver_params){
        library->soname,       {library->first_id, library->first_id + library->function_count},
        library->is_installed, library->is_redirected,
        library->prints,       "it faulted while loading"};
    if (relative && relative->closed_status == STATUS_DEVICE_REMOVED)
        library->closed_status = STATUS_DEVICE_REMOVED;
    else if (!relative && library->is_redirected)
        strcpy(library->opening.error, "the nvcuda.dll that must convert its calls is another project's");
    else if (!unix_call(unix_open_driver, &library->opening))
        library->route = __wine_unix_call_dispatcher;
}

void close_route(const struct library *library, NTSTATUS status)
{
    for (struct library *member = attached_libraries; member; member = member->next)
    {
        if (member->family.first != library->family.first) continue;
        member->closed_status = status;
        member->route = no_route;
    }
}

bool is_open(const struct library *library)
{
    return library->route != no_route;
}

void prepare_if_exiting(void)
{
    if (RtlDllShutdownInProgress()) unix_call(unix_prepare_exit_call, NULL);
}

/* The driver's frames were thrown away, so its locks may be held for ever. */
static api_status give_up_after_fault(const struct call *call, struct library *library, NTSTATUS status)
{
    bool is_fatal = status == STATUS_ASSERTION_FAILURE || status == STATUS_BREAKPOINT ||
                    status == STATUS_FLOAT_MULTIPLE_TRAPS || status == STATUS_INTEGER_DIVIDE_BY_ZERO;
    struct line line = {0};

    if (!is_open(library) && !is_fatal) return library->errors.fault;
    close_route(library, STATUS_DEVICE_REMOVED);
    unix_call(unix_give_up_driver, &library->family);
    line_add(&line, "the driver faulted in ");
    add_call_name(&line, call);
    line_add(&line, ", with exception %#lx", status);
    if (status == STATUS_STACK_OVERFLOW) line_add(&line, ", since it ran out of stack");
    if (status == STATUS_ACCESS_VIOLATION)
        line_add(&line, ", at address %#llx", unixlib.shared.fault_address);
    ERR_ALWAYS("%s; %s", line.text, is_fatal ? "ending the process" : "all later calls fail");
    if (is_fatal) TerminateProcess(GetCurrentProcess(), status);
    return library->errors.fault;
}

/* An exception or a longjmp() out of a callback skips the rest of the driver's call, as on Linux. Unwinding
 * out of a page fault counts as a driver fault, since the driver may hold locks there. */
static __attribute__((used)) EXCEPTION_DISPOSITION drop_call(UNUSED EXCEPTION_RECORD *record, void **frame)
{
    const struct callback *callback = frame[6];
    const struct call *call = frame[7];
    bool is_page_fault = !callback->trampoline && callback->args[0] == TOUCH_PAGE;

    unix_call(unix_drop_call, frame[6]);
    if (is_page_fault) give_up_after_fault(call, library_of(call), STATUS_ACCESS_VIOLATION);
    return ExceptionContinueSearch;
}

/* Calls run_callback() in a frame whose handler is drop_call(), with the arguments in their home slots. */
void run_callback_guarded(struct callback *callback, const struct call *call);
__asm__(".text\n"
        ".seh_proc run_callback_guarded\n"
        "run_callback_guarded:\n"
        "    movq %rcx, 8(%rsp)\n"
        "    movq %rdx, 16(%rsp)\n"
        "    subq $40, %rsp\n"
        "    .seh_stackalloc 40\n"
        "    .seh_endprologue\n"
        "    .seh_handler drop_call, @unwind\n"
        "    call run_callback\n"
        "    nop\n"
        "    addq $40, %rsp\n"
        "    ret\n"
        ".seh_endproc\n");

static NTSTATUS run_due_callback(const struct library *library, const struct call *call)
{
    struct callback *callback = NULL;

    unix_call(unix_get_due_callback, &callback);
    run_callback_guarded(callback, call);
    return enter_driver(library, unix_resume_call, callback);
}

static api_status route_closed(const struct call *call, struct library *library)
{
    if (library->closed_status == STATUS_PROCESS_IS_TERMINATING) return library->errors.exited;
    if (library->closed_status == STATUS_DEVICE_REMOVED) return library->errors.fault;
    /* Logged at the first call, since many programs load the DLL only to see whether it is there. */
    if (unixlib_handle && !InterlockedExchange(&library->opening_is_reported, TRUE))
        ERR_ALWAYS("cannot load %s, %s: %s", library->soname,
                   library->is_installed ? "which this program needs and nvcuda-setup install provides"
                                         : "the library of NVIDIA's Linux driver",
                   library->opening.error);
    return function_of(call)->starts ? library->errors.no_library_at_start : library->errors.no_library;
}

static api_status call_failed(const struct call *call, struct library *library, NTSTATUS status)
{
    const char *name = function_of(call)->name;

    switch (status)
    {
    case STATUS_PORT_DISCONNECTED: return route_closed(call, library);
    case STATUS_NO_MEMORY:
        ERR("%s: there is no memory for the stack that this thread's calls run on", name);
        return library->errors.no_memory;
    case STATUS_CALL_STUCK:
        if (!RtlDllShutdownInProgress())
        {
            ERR("%s is stuck behind the call that faulted; abandoning it", name);
            return library->errors.fault;
        }
        if (unixlib.shared.has_detached)
            ERR("%s holds up the exit; giving the driver up", name);
        else
            ERR_ALWAYS("%s is stuck behind a thread that the exit killed; giving the driver up", name);
        close_route(library, STATUS_PROCESS_IS_TERMINATING);
        return library->errors.exited;
    case STATUS_PROCEDURE_NOT_FOUND:
        if (!InterlockedExchange(&library->is_reported[call->id - library->first_id], TRUE))
            ERR("this %s has no %s; it needs a newer %s", library->soname, name,
                library->is_installed ? "one, which nvcuda-setup install --runtime takes" : "NVIDIA driver");
        return own_error(library, library->errors.no_function);
    default: return give_up_after_fault(call, library, status);
    }
}

api_status finish_call(struct call *call, NTSTATUS status)
{
    struct library *library = library_of(call);

    if (status == STATUS_UNKNOWN_CALLER && !(status = unix_call(unix_add_caller, NULL)))
        status = enter_driver(library, unix_call_driver, call);
    while (status == STATUS_CALLBACK_DUE) status = run_due_callback(library, call);
    write_kernel_output();
    return status < 0 ? call_failed(call, library, status) : (api_status)status;
}

api_status forward_call(struct call *call)
{
    return forward_to(library_of(call), call);
}
