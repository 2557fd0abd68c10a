/* cuInit and the error names, which a program calls even when there is no driver. */

#include "wrappers.h"

void sync_cuda_variables(void)
{
    static const char *const paths[] = {"CUDA_CACHE_PATH",
                                        "CUDA_COREDUMP_FILE",
                                        "CUDA_COREDUMP_PIPE",
                                        "CUDA_LOG_FILE",
                                        "CUDA_MPS_LOG_DIRECTORY",
                                        "CUDA_MPS_PIPE_DIRECTORY",
                                        NULL};

    /* CUDA_INJECTION64_PATH and its kin name a DLL on Windows and a shared object on Linux. */
    sync_environment("CUDA_", "CUDA_INJECTION", paths);
}

CUresult wrap_cuInit(struct cuInit_params *params)
{
    static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
    static volatile bool initialized;
    CUresult result;

    if (initialized || !is_open(&this_library)) return forward(&params->call);
    /* One thread at a time, or setenv() would race with the driver's getenv(). */
    EnterCriticalSection(&lock);
    if (!initialized) sync_cuda_variables();
    if (!(result = forward(&params->call))) initialized = true;
    /* A fault has been logged already, and bad flags say nothing about the GPU. */
    if (result && !params->Flags && is_open(&this_library))
        ONCE(ERR_ALWAYS(
            "there is no GPU, since the Linux driver's cuInit gave %s; nvcuda-setup doctor looks for "
            "the cause",
            result_name(&this_library, result)));
    LeaveCriticalSection(&lock);
    return result;
}

/* Programs print the text without checking the result, even after cuInit has failed. */
CUresult describe_error(struct call *call, CUresult error, const char **text)
{
    if (is_open(&this_library)) return forward(call);
    if (!text) return CUDA_ERROR_INVALID_VALUE;
    *text = enum_name(this_library.status_names, error);
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
