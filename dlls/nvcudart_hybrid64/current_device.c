/* Frameworks call cudaGetDevice around nearly every operation, and the way to Linux and back costs about as
 * much as the call. With one GPU it can have only one answer, except in a callback, where the driver refuses
 * it. */

#include "pe_calls.h"

cudaError_t wrap_cudaGetDevice(struct cudaGetDevice_params *params)
{
    static volatile int device_count;
    cudaError_t result;
    int count;

    if (device_count == 1 && params->device && is_open(&this_library) && !is_worker())
    {
        *params->device = 0;
        return cudaSuccess;
    }
    if (!(result = forward(&params->call)) && !device_count && !driver_cudaGetDeviceCount(&count))
        device_count = count;
    return result;
}
