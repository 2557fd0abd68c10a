/* LUIDs and Direct3D objects, through nvcuda.dll, which numbers devices and errors as the runtime does. */

#define COBJMACROS
#include "pe_calls.h"

#include <string.h>

#include "base/com.h"

#define MAX_DEVICES 64

/* For each GPU, the device of Direct3D 9, 10 and 11 that was set for it. Each is a reference. */
static void *volatile chosen[MAX_DEVICES][3];

#define FROM_NVCUDA(call) own_error(&this_library, start_driver() ?: (api_status)(call))

static api_status start_driver(void)
{
    return driver_cudaGetDeviceCount(&(int){0});
}

/* Finding a LUID takes a search of the registry, and programs ask for the properties often. */
cudaError_t wrap_cudaGetDeviceProperties(struct cudaGetDeviceProperties_params *params)
{
    static volatile uint64_t luids[MAX_DEVICES];
    cudaError_t result = forward(&params->call);
    uint64_t luid;

    if (result) return result;
    if (!(luid = luids[params->device % MAX_DEVICES]) &&
        (result = FROM_NVCUDA(cuDeviceGetLuid((char *)&luid, &(unsigned int){0}, params->device))))
        return result;
    luids[params->device % MAX_DEVICES] = luid;
    memcpy(params->prop->luid, &luid, sizeof(luid));
    params->prop->luidDeviceNodeMask = 1;
    return cudaSuccess;
}

cudaError_t wrap_cudaWGLGetDevice(struct cudaWGLGetDevice_params *params)
{
    return FROM_NVCUDA(cuWGLGetDevice(params->device, params->hGpu));
}

cudaError_t wrap_cudaD3D9GetDevice(struct cudaD3D9GetDevice_params *params)
{
    return FROM_NVCUDA(cuD3D9GetDevice(params->device, params->pszAdapterName));
}

cudaError_t get_adapter_device(UNUSED struct call *call, int *device, IDXGIAdapter *adapter)
{
    return FROM_NVCUDA(cuD3D11GetDevice(device, adapter));
}

/* nvcuda.dll's form for Direct3D 11 takes a device of any version. */
cudaError_t list_devices(UNUSED struct call *call, unsigned int *count, int *devices, unsigned int capacity,
                         void *direct3d, int list)
{
    return FROM_NVCUDA(cuD3D11GetDevices(count, devices, capacity, direct3d, list));
}

/* cudaFree(NULL) does that. Unless the mode is relaxed, it would spoil another thread's capture. */
static cudaError_t make_context_current(void)
{
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaError_t result = driver_cudaThreadExchangeStreamCaptureMode(&mode);

    if (result) return result;
    result = driver_cudaFree(NULL);
    driver_cudaThreadExchangeStreamCaptureMode(&mode);
    return result;
}

cudaError_t register_resource(UNUSED struct call *call, struct cudaGraphicsResource **handle, void *object,
                              unsigned int flags)
{
    return make_context_current()
               ?: FROM_NVCUDA(cuGraphicsD3D11RegisterResource((void *)handle, object, flags));
}

static void replace(void *volatile *slot, IUnknown *direct3d)
{
    if (direct3d) IUnknown_AddRef(direct3d);
    release_object(InterlockedExchangePointer(slot, direct3d));
}

cudaError_t set_direct3d(struct call *call, int version, void *direct3d, int wanted)
{
    int device = -1;
    cudaError_t result;

    if ((result = FROM_NVCUDA(
             cuD3D11GetDevices(&(unsigned int){0}, &device, 1, direct3d, CU_D3D11_DEVICE_LIST_ALL))))
        return result;
    if (wanted != -1 && wanted != device)
        return own_error(&this_library,
                         reject(call, cudaErrorInvalidDevice,
                                "the Direct3D device is on CUDA device %d, not %d", device, wanted));
    if (!(result = driver_cudaSetDevice(device)))
        replace(&chosen[device % MAX_DEVICES][version - 9], direct3d);
    return result;
}

cudaError_t get_direct3d(UNUSED struct call *call, int version, void *place)
{
    void **direct3d = place;
    cudaError_t result;
    int device;

    if (!direct3d) return own_error(&this_library, cudaErrorInvalidValue);
    if ((result = driver_cudaGetDevice(&device))) return result;
    *direct3d = chosen[device % MAX_DEVICES][version - 9];
    return own_error(&this_library, *direct3d ? cudaSuccess : cudaErrorInvalidGraphicsContext);
}

cudaError_t wrap_cudaDeviceReset(struct cudaDeviceReset_params *params)
{
    static const void *const none[MAX_DEVICES][ARRAY_SIZE(*chosen)];
    cudaError_t result = forward(&params->call);
    int device;

    if (result || !memcmp((void *)chosen, none, sizeof(none)) || driver_cudaGetDevice(&device)) return result;
    for (size_t i = 0; i < ARRAY_SIZE(*chosen); i++) replace(&chosen[device % MAX_DEVICES][i], NULL);
    return result;
}
