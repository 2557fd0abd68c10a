/* Which CUDA device is behind a Direct3D adapter. */

#ifndef NVCUDA_ADAPTERS_H
#define NVCUDA_ADAPTERS_H

#include "interop.h"

/* Each gives CUDA_ERROR_NO_DEVICE when the adapter is no visible CUDA device. */
CUresult device_of_display(const char *name, CUdevice *device);
CUresult device_of_dxgi_adapter(IDXGIAdapter *adapter, CUdevice *device);
/* The object is a Direct3D 9, 10 or 11 device. */
CUresult device_of_direct3d(void *object, CUdevice *device);

#endif
