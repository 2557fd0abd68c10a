/* The Direct3D entry points that choose a GPU or make a context on it. */

#define COBJMACROS
#include "adapters.h"

#include <unknwn.h>

#include "tables/tables.h"

/* Their addresses are the keys under which a context stores its Direct3D device. */
static char d3d9_key, d3d10_key, d3d11_key;

static CUresult list_devices(unsigned int *count, CUdevice *devices, unsigned int capacity, void *direct3d,
                             unsigned int list)
{
    CUdevice device;
    CUresult result;

    /* Without SLI, the current frame, the next frame and all frames have the same one GPU. */
    if (!count || (capacity && !devices) || list < CU_D3D11_DEVICE_LIST_ALL ||
        list > CU_D3D11_DEVICE_LIST_NEXT_FRAME)
        return CUDA_ERROR_INVALID_VALUE;
    result = device_of_direct3d(direct3d, &device);
    *count = !result;
    if (!result && capacity) *devices = device;
    return result;
}

static void release_direct3d(UNUSED CUcontext context, UNUSED void *key, void *direct3d)
{
    IUnknown_Release((IUnknown *)direct3d);
}

static CUresult get_storage(const struct context_storage_table **storage)
{
    return get_export_table((const void **)storage, &(CUuuid)TABLE_CONTEXT_STORAGE);
}

/* The context holds a reference to the Direct3D device until it is destroyed. */
static CUresult create_context(const struct call *call, CUcontext *context, unsigned int flags,
                               void *direct3d, char *key, const CUdevice *required, CUdevice *chosen)
{
    bool legacy = call->id == call_cuD3D9CtxCreate || call->id == call_cuD3D10CtxCreate ||
                  call->id == call_cuD3D11CtxCreate;
    const struct context_storage_table *storage;
    CUdevice device;
    CUresult result;

    if ((result = device_of_direct3d(direct3d, &device)) || (result = get_storage(&storage))) return result;
    if (required && *required != device)
    {
        ERR("%s: the Direct3D device is on CUDA device %d, not %d", functions[call->id].name, device,
            *required);
        return CUDA_ERROR_INVALID_DEVICE;
    }
    if ((result = (legacy ? driver_cuCtxCreate : driver_cuCtxCreate_v2)(context, flags, device)))
        return result;
    if ((result = storage->put(*context, key, direct3d, release_direct3d)))
    {
        driver_cuCtxDestroy_v2(*context);
        *context = NULL;
        return result;
    }
    IUnknown_AddRef((IUnknown *)direct3d);
    if (chosen) *chosen = device;
    return CUDA_SUCCESS;
}

static CUresult get_direct3d(void **direct3d, char *key)
{
    const struct context_storage_table *storage;
    CUcontext context;
    CUresult result;

    if (!direct3d) return CUDA_ERROR_INVALID_VALUE;
    *direct3d = NULL;
    if ((result = driver_cuCtxGetCurrent(&context)) || (result = get_storage(&storage))) return result;
    if (!context) return CUDA_ERROR_INVALID_CONTEXT;
    return storage->get(direct3d, context, key) ? CUDA_ERROR_INVALID_GRAPHICS_CONTEXT : CUDA_SUCCESS;
}

CUresult wrap_cuD3D9GetDevice(struct cuD3D9GetDevice_params *params)
{
    return device_of_display(params->pszAdapterName, params->pCudaDevice);
}

CUresult wrap_cuD3D9GetDevices(struct cuD3D9GetDevices_params *params)
{
    return list_devices(params->pCudaDeviceCount, params->pCudaDevices, params->cudaDeviceCount,
                        params->pD3D9Device, params->deviceList);
}

CUresult wrap_cuD3D9CtxCreate(struct cuD3D9CtxCreate_params *params)
{
    return create_context(&params->call, params->pCtx, params->Flags, params->pD3DDevice, &d3d9_key, NULL,
                          params->pCudaDevice);
}

CUresult wrap_cuD3D9CtxCreateOnDevice(struct cuD3D9CtxCreateOnDevice_params *params)
{
    return create_context(&params->call, params->pCtx, params->flags, params->pD3DDevice, &d3d9_key,
                          &params->cudaDevice, NULL);
}

CUresult wrap_cuD3D9GetDirect3DDevice(struct cuD3D9GetDirect3DDevice_params *params)
{
    return get_direct3d((void **)params->ppD3DDevice, &d3d9_key);
}

CUresult wrap_cuD3D10GetDevice(struct cuD3D10GetDevice_params *params)
{
    return device_of_dxgi_adapter(params->pAdapter, params->pCudaDevice);
}

CUresult wrap_cuD3D10GetDevices(struct cuD3D10GetDevices_params *params)
{
    return list_devices(params->pCudaDeviceCount, params->pCudaDevices, params->cudaDeviceCount,
                        params->pD3D10Device, params->deviceList);
}

CUresult wrap_cuD3D10CtxCreate(struct cuD3D10CtxCreate_params *params)
{
    return create_context(&params->call, params->pCtx, params->Flags, params->pD3DDevice, &d3d10_key, NULL,
                          params->pCudaDevice);
}

CUresult wrap_cuD3D10CtxCreateOnDevice(struct cuD3D10CtxCreateOnDevice_params *params)
{
    return create_context(&params->call, params->pCtx, params->flags, params->pD3DDevice, &d3d10_key,
                          &params->cudaDevice, NULL);
}

CUresult wrap_cuD3D10GetDirect3DDevice(struct cuD3D10GetDirect3DDevice_params *params)
{
    return get_direct3d((void **)params->ppD3DDevice, &d3d10_key);
}

CUresult wrap_cuD3D11GetDevice(struct cuD3D11GetDevice_params *params)
{
    return device_of_dxgi_adapter(params->pAdapter, params->pCudaDevice);
}

CUresult wrap_cuD3D11GetDevices(struct cuD3D11GetDevices_params *params)
{
    return list_devices(params->pCudaDeviceCount, params->pCudaDevices, params->cudaDeviceCount,
                        params->pD3D11Device, params->deviceList);
}

CUresult wrap_cuD3D11CtxCreate(struct cuD3D11CtxCreate_params *params)
{
    return create_context(&params->call, params->pCtx, params->Flags, params->pD3DDevice, &d3d11_key, NULL,
                          params->pCudaDevice);
}

CUresult wrap_cuD3D11CtxCreateOnDevice(struct cuD3D11CtxCreateOnDevice_params *params)
{
    return create_context(&params->call, params->pCtx, params->flags, params->pD3DDevice, &d3d11_key,
                          &params->cudaDevice, NULL);
}

CUresult wrap_cuD3D11GetDirect3DDevice(struct cuD3D11GetDirect3DDevice_params *params)
{
    return get_direct3d((void **)params->ppD3DDevice, &d3d11_key);
}
