/* Every GPU is a WDDM adapter under Wine. This matches nvcuda.dll, whose devices have a LUID and no TCC. */

#include "pe_calls.h"

static nvmlReturn_t check_device(nvmlDevice_t device)
{
    return driver_nvmlDeviceIsMigDeviceHandle(device, &(unsigned int){0});
}

nvmlReturn_t wrap_nvmlDeviceGetDriverModel(struct nvmlDeviceGetDriverModel_params *params)
{
    nvmlReturn_t result = check_device(params->device);

    if (result) return result;
    if (params->current) *params->current = NVML_DRIVER_WDDM;
    if (params->pending) *params->pending = NVML_DRIVER_WDDM;
    return params->current || params->pending ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t wrap_nvmlDeviceSetDriverModel(struct nvmlDeviceSetDriverModel_params *params)
{
    nvmlReturn_t result = check_device(params->device);

    if (result || params->driverModel == NVML_DRIVER_WDDM) return result;
    return refuse_because(&params->call, "Under Wine, WDDM is the only driver model.");
}
