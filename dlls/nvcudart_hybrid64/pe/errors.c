/* Errors that the Linux runtime does not know of, and their names when there is no such runtime. */

#include "pe_calls.h"

/* The TLS slot for the last error that we raised. Allocated late, since most programs never need it. */
static volatile LONG own_errors = (LONG)TLS_OUT_OF_INDEXES;

void remember_error(api_status status)
{
    DWORD slot;

    if (own_errors == (LONG)TLS_OUT_OF_INDEXES && (slot = TlsAlloc()) != TLS_OUT_OF_INDEXES &&
        InterlockedCompareExchange(&own_errors, slot, TLS_OUT_OF_INDEXES) != (LONG)TLS_OUT_OF_INDEXES)
        TlsFree(slot);
    if (native_function(call_cudaGetLastError)) driver_cudaGetLastError();
    TlsSetValue(own_errors, (void *)(uintptr_t)status);
}

static cudaError_t last_error(struct call *call, bool clears)
{
    cudaError_t result = forward(call), own;

    if (own_errors == (LONG)TLS_OUT_OF_INDEXES) return result;
    own = (uintptr_t)TlsGetValue(own_errors);
    if (clears) TlsSetValue(own_errors, NULL);
    return result ? result : own;
}

cudaError_t wrap_cudaGetLastError(struct cudaGetLastError_params *params)
{
    return last_error(&params->call, true);
}

cudaError_t wrap_cudaPeekAtLastError(struct cudaPeekAtLastError_params *params)
{
    return last_error(&params->call, false);
}

cudaError_t describe_error(struct call *call, cudaError_t error, const char **text)
{
    if (!is_open(&this_library) || forward(call))
        *text = enum_name(this_library.status_names, error) ?: "unrecognized error code";
    return cudaSuccess;
}
