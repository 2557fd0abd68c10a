/* A DLL that imports a function of CUDA 13. */

#include "nvcuda/cuda_api.h"

__declspec(dllexport) CUresult call_import(void)
{
    CUdevice device;

    return cuCtxGetDevice_v2(&device, NULL);
}
