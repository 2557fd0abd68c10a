/* Functions that return an address inside the Linux library. */

#include "pe_calls.h"

nvmlReturn_t wrap_nvmlErrorString(struct nvmlErrorString_params *params)
{
    const char *name = enum_name(this_library.status_names, params->result);

    if (!is_open(&this_library) || forward(&params->call)) params->returned = name ? name : "Unknown Error";
    return NVML_SUCCESS;
}

nvmlReturn_t wrap_nvmlInternalGetExportTable(struct nvmlInternalGetExportTable_params *params)
{
    nvmlReturn_t result = forward(&params->call);

    return result ? result : copy_private_table(&this_library, params->exportTable, params->uuid, NULL);
}
