/* Direct calls run the driver on the caller's Windows stack, where it can call Windows code back.
 * Wine's dispatcher is not there to catch a fault, so a vectored handler does the same job. */

#include "nvcuda_private.h"

#define RED_ZONE 128

static LONG WINAPI catch_driver_fault(EXCEPTION_POINTERS *exception)
{
    CONTEXT *context = exception->ContextRecord;

    if (!unixlib.direct->is_in_driver()) return EXCEPTION_CONTINUE_SEARCH;
    /* Continue as if the faulting code had called abandon_call(): shadow space, then a return address. */
    context->Rsp = ((context->Rsp - RED_ZONE - 32) & ~15ull) - 8;
    context->Rcx = exception->ExceptionRecord->ExceptionCode | ERROR_SEVERITY_WARNING; /* always negative */
    context->Rip = (DWORD64)unixlib.direct->abandon_call;
    return EXCEPTION_CONTINUE_EXECUTION;
}

static void install_handler(void)
{
    static volatile LONG installed;

    if (!installed && !InterlockedExchange(&installed, TRUE))
        AddVectoredExceptionHandler(TRUE, catch_driver_fault);
}

NTSTATUS call_direct(struct call *call)
{
    install_handler();
    return unixlib.direct->call(call);
}

NTSTATUS call_while_exiting(struct call *call)
{
    install_handler();
    return unixlib.direct->call_while_exiting(call);
}
