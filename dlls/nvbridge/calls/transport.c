/* Opens and closes the route to each library, and turns a call that went wrong on it into an error. */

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
    library->route = no_route;
    library->closed_status = STATUS_DLL_NOT_FOUND;
    library->unixlib_handle = unixlib_handle;
    library->loader_lock_owner = loader_lock_owner();
    library->shared = &unixlib.shared;
    library->opening =
        (struct open_driver_params){library->soname,
                                    {library->first_id, library->first_id + library->function_count},
                                    library->is_installed,
                                    library->is_redirected,
                                    "it faulted while loading"};
    for (const struct library *other = attached_libraries; other; other = other->next)
        if (other->family.first == library->family.first && other->closed_status == STATUS_DEVICE_REMOVED)
            library->closed_status = STATUS_DEVICE_REMOVED;
    if (library->closed_status != STATUS_DEVICE_REMOVED && !unix_call(unix_open_driver, &library->opening))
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

static NTSTATUS run_due_callback(const struct library *library)
{
    struct callback *callback = NULL;

    unix_call(unix_get_due_callback, &callback);
    run_callback_guarded(callback);
    return enter_driver(library, unix_resume_call, callback);
}

/* The driver's frames were thrown away, so its locks may be held for ever. */
static api_status give_up_after_fault(const struct call *call, struct library *library, NTSTATUS status)
{
    bool is_fatal = status == STATUS_ASSERTION_FAILURE || status == STATUS_BREAKPOINT ||
                    status == STATUS_FLOAT_MULTIPLE_TRAPS || status == STATUS_INTEGER_DIVIDE_BY_ZERO;
    struct line line = {0};

    close_route(library, STATUS_DEVICE_REMOVED);
    unix_call(unix_give_up_driver, &library->family);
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
    return library->errors.fault;
}

static api_status route_closed(const struct call *call, struct library *library)
{
    if (library->closed_status == STATUS_PROCESS_IS_TERMINATING) return library->errors.exited;
    if (library->closed_status == STATUS_DEVICE_REMOVED) return library->errors.fault;
    /* Not at the load, since many programs only look whether the DLL is there. */
    if (unixlib_handle && !InterlockedExchange(&library->opening_is_reported, TRUE))
        ERR("cannot load %s, %s: %s", library->soname,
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
    case STATUS_NO_MEMORY: return library->errors.no_memory;
    case STATUS_CALL_STUCK:
        if (!RtlDllShutdownInProgress())
        {
            ERR("%s is stuck behind the call that faulted; abandoning it", name);
            return library->errors.fault;
        }
        ERR("%s is stuck behind a thread that the exit killed; giving the driver up", name);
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

    if (status == STATUS_UNKNOWN_CALLER && !(status = add_caller()))
        status = enter_driver(library, unix_call_driver, call);
    while (status == STATUS_CALLBACK_DUE) status = run_due_callback(library);
    write_kernel_output();
    return status < 0 ? call_failed(call, library, status) : (api_status)status;
}

api_status forward_call(struct call *call)
{
    return forward_to(library_of(call), call);
}
