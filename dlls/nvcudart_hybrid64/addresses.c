/* Functions that give out the driver's addresses, for which nvcuda.dll has its own. */

#include "pe_calls.h"

cudaError_t find_driver_function(struct call *call)
{
    void **place = argument_place(call, ARG_ADDRESS), **address = *place, *native = NULL;
    unsigned int version = get_argument(call, ARG_VERSION);
    uint64_t flags = get_argument(call, ARG_FLAGS);
    cudaError_t result;

    /* The runtime starts the driver and checks the arguments. */
    if (address) *place = &native;
    result = forward(call);
    *place = address;
    if (result || !address) return result;
    if (!find_param(call, ARG_VERSION) && !cuDriverGetVersion((int *)&version))
        version = min(version, CUDART_VERSION);
    if (!flags && function_of_this(call)->per_thread) flags = cudaEnablePerThreadDefaultStream;
    /* The two APIs number these flags, outcomes and errors alike. */
    return own_error(&this_library,
                     cuGetProcAddress_v2((const char *)get_argument(call, ARG_SYMBOL), address, version,
                                         flags, (void *)get_argument(call, ARG_OUTCOME)));
}

cudaError_t wrap_cudaGetExportTable(struct cudaGetExportTable_params *params)
{
    const void **table = params->ppExportTable;
    cudaError_t result;

    if (table && IS_READABLE(params->pExportTableId) && !cuGetExportTable(table, params->pExportTableId))
        return cudaSuccess;
    /* The runtime has a few of its own. */
    if ((result = forward(&params->call))) return result;
    return own_error(&this_library, copy_private_table(&this_library, table, params->pExportTableId, NULL));
}
