/* How a call gets to the unix library, and what becomes of one that fails there. */

#include <stdlib.h>

#include "private.h"

#define PEB_LOADER_LOCK 0xa0
#define TEB_PEB 0x30
#define LINUX_X87_CONTROL 0x37f
#define X87_EXCEPTION_MASKS 0x3f

struct attach_params32 attachment;
uint64_t unixlib_handle;
/* What every call gives once there is no driver to call, and why it could not be opened. */
static volatile CUresult closed = CUDA_ERROR_NOT_INITIALIZED;
static struct line failure;

/* Direct3D 9 lowers the x87's precision, Delphi unmasks its exceptions, and Wine passes both on. */
NTSTATUS unix_call(enum unix_service service, void *params)
{
    static const uint16_t linux_control = LINUX_X87_CONTROL;
    uint16_t control;
    NTSTATUS status;

    if (!unixlib_handle) return STATUS_DLL_NOT_FOUND;
    __asm__ volatile("fnstcw %0; fldcw %1" : "=m"(control) : "m"(linux_control));
    status = __wine_unix_call_dispatcher(unixlib_handle, service, params);
    if (~control & X87_EXCEPTION_MASKS) __asm__ volatile("fnclex");
    __asm__ volatile("fldcw %0" : : "m"(control));
    return status;
}

void sync_cuda_variables(void)
{
    static const char *const paths[] = {"CUDA_CACHE_PATH", "CUDA_COREDUMP_FILE", "CUDA_LOG_FILE", NULL};

    sync_environment("CUDA_", "CUDA_INJECTION", paths);
}

void open_driver(HMODULE module)
{
    if (!(unixlib_handle = load_wow64_unixlib(module, &failure))) return;
    if (unix_call(unix_identify, (void *)interface_id) || unix_call(unix_attach, &attachment))
    {
        line_add(&failure, "nvcuda.dll and nvcuda32.so are from different builds; delete any copy in the "
                           "program's folder, and run nvcuda-setup install --32-bit");
        unixlib_handle = 0;
        return;
    }
    sync_cuda_variables();
    if (unix_call(unix_open_driver, NULL))
        line_add(&failure, "cannot load libcuda.so.1, the library of NVIDIA's 64-bit Linux driver: %s",
                 attachment.text);
    else
        closed = CUDA_SUCCESS;
}

bool has_driver(void)
{
    return !closed;
}

static HANDLE loader_lock_owner(void)
{
    return (*(CRITICAL_SECTION **)((char *)teb_word(TEB_PEB) + PEB_LOADER_LOCK))->OwningThread;
}

bool holds_loader_lock(void)
{
    return loader_lock_owner() == ULongToHandle(GetCurrentThreadId());
}

static NTSTATUS enter_driver(enum unix_service service, void *params)
{
    if (loader_lock_owner() && RtlDllShutdownInProgress()) unix_call(unix_prepare_exit_call, NULL);
    return unix_call(service, params);
}

void run_callback(struct callback32 *callback)
{
    const uint32_t *args = callback->args;

    if (callback->count == 1)
        callback->result = ((uint32_t(WINAPI *)(uint32_t))callback->function)(args[0]);
    else if (callback->count == 2)
        callback->result = ((uint32_t(WINAPI *)(uint32_t, uint32_t))callback->function)(args[0], args[1]);
    else
        callback->result =
            /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the unix side has set it */
            ((uint32_t(WINAPI *)(uint32_t, uint32_t, uint32_t))callback->function)(args[0], args[1], args[2]);
}

/* The driver's frames were thrown away, so its locks may be held for ever. */
static CUresult give_up(const struct call *call, NTSTATUS status)
{
    bool is_fatal = status == STATUS_ASSERTION_FAILURE || status == STATUS_BREAKPOINT ||
                    status == STATUS_FLOAT_MULTIPLE_TRAPS || status == STATUS_INTEGER_DIVIDE_BY_ZERO;

    if (closed && !is_fatal) return closed;
    closed = CUDA_ERROR_UNKNOWN;
    unix_call(unix_give_up_driver, &(struct id_range){0, CALL_COUNT});
    ERR_ALWAYS("the driver faulted in %s, with exception %#lx; %s", functions[call->id].name, status,
               is_fatal ? "ending the process" : "all later calls fail");
    if (is_fatal) TerminateProcess(GetCurrentProcess(), status);
    return closed;
}

struct suspended_call
{
    EXCEPTION_REGISTRATION_RECORD frame;
    const struct call *call;
    struct callback32 callback;
};

/* An exception or a longjmp() out of a callback skips the rest of the driver's call. Out of a page fault it
 * counts as the driver's fault, since the driver may hold locks there. */
static EXCEPTION_DISPOSITION __cdecl drop_call(const EXCEPTION_RECORD *record,
                                               struct suspended_call *suspended)
{
    if (!(record->ExceptionFlags & EXCEPTION_UNWIND)) return ExceptionContinueSearch;
    unix_call(unix_drop_call, &suspended->callback);
    if (suspended->callback.function == attachment.touch_page)
        give_up(suspended->call, STATUS_ACCESS_VIOLATION);
    return ExceptionContinueSearch;
}

static NTSTATUS run_due_callback(const struct call *call)
{
    struct suspended_call suspended = {.call = call};
    NT_TIB *tib = teb_word(offsetof(NT_TIB, Self));

    unix_call(unix_get_due_callback, &suspended.callback);
    suspended.frame.Next = tib->ExceptionList;
    suspended.frame.Handler = (void *)drop_call;
    tib->ExceptionList = &suspended.frame;
    run_callback(&suspended.callback);
    tib->ExceptionList = suspended.frame.Next;
    return enter_driver(unix_resume_call, &suspended.callback);
}

static CUresult call_driver(struct call *call)
{
    NTSTATUS status;

    if (closed)
    {
        /* Logged at the first call, since many programs load the DLL only to see whether it is there. */
        if (failure.length) ONCE(ERR_ALWAYS("%s", failure.text));
        return failure.length && call->id == call_cuInit ? CUDA_ERROR_NO_DEVICE : closed;
    }
    status = enter_driver(unix_call_driver, call);
    if (status == STATUS_UNKNOWN_CALLER && !(status = unix_call(unix_add_caller, NULL)))
        status = enter_driver(unix_call_driver, call);
    while (status == STATUS_CALLBACK_DUE) status = run_due_callback(call);

    if (status >= 0) return status;
    if (status == STATUS_NO_MEMORY) return CUDA_ERROR_OUT_OF_MEMORY;
    if (status == STATUS_PROCEDURE_NOT_FOUND) return refuse(call->id, "This Linux driver lacks it.");
    if (status != STATUS_CALL_STUCK || !RtlDllShutdownInProgress()) return give_up(call, status);
    ERR("%s holds up the exit; giving the driver up", functions[call->id].name);
    return closed = CUDA_ERROR_DEINITIALIZED;
}

CUresult forward(struct call *call, size_t size)
{
    CUresult result = call_driver(call);

    if (debug_is_on(DEBUG_TRACE))
    {
        struct line line = {0};

        for (size_t i = 1; i < size / sizeof(uint32_t); i++)
            line_add(&line, i > 1 ? ", %#x" : "%#x", ((uint32_t *)call)[i]);
        debug_log(DEBUG_TRACE, functions[call->id].name, "(%s) = %s", line.text,
                  result_name(result) ?: "an unknown error");
    }
    return result;
}

CUresult refuse(unsigned int id, const char *reason)
{
    static volatile LONG is_reported[CALL_COUNT];

    if (!InterlockedExchange(&is_reported[id], TRUE))
        debug_log(DEBUG_FIXME, functions[id].name, "is not supported in a 32-bit program. %s", reason);
    return CUDA_ERROR_NOT_SUPPORTED;
}
