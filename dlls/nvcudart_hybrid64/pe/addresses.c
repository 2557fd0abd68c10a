/* Functions that return the driver's code addresses. The program must get nvcuda.dll's instead. */

#include "pe_calls.h"

/* The version is negative if the function takes none. */
cudaError_t find_driver_function(struct call *call, const char *symbol, void ***place, int64_t version,
                                 uint64_t flags, enum cudaDriverEntryPointQueryResult *outcome)
{
    void **address = *place, *native = NULL;
    cudaError_t result;
    int driver;

    /* The runtime starts the driver and checks the arguments. */
    if (address) *place = &native;
    result = forward(call);
    *place = address;
    if (result || !address) return result;
    if (version < 0) version = cuDriverGetVersion(&driver) ? 0 : min(driver, CUDART_VERSION);
    if (!flags && function_of(call)->per_thread) flags = cudaEnablePerThreadDefaultStream;
    /* The two APIs number these flags, outcomes and errors alike. */
    return own_error(&this_library, cuGetProcAddress_v2(symbol, address, version, flags, (void *)outcome));
}

cudaError_t wrap_cudaGetExportTable(struct cudaGetExportTable_params *params)
{
    const void **table = params->ppExportTable;
    cudaError_t result;

    if (table && IS_READABLE(params->pExportTableId) && !cuGetExportTable(table, params->pExportTableId))
        return cudaSuccess;
    /* The runtime has a few tables of its own. */
    if ((result = forward(&params->call))) return result;
    return own_error(&this_library, copy_private_table(&this_library, table, params->pExportTableId, NULL));
}
