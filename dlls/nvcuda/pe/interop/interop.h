/* Windows handles, adapters and graphics APIs. Nothing here imports a graphics DLL. */

#pragma once

#include "pe_calls.h"

/* handle_types.c: a Win32 handle stands for a file descriptor */
unsigned int handle_types_to_windows(unsigned int types);
/* These refuse the call if it asks for a type that we cannot give. */
CUresult handle_types_to_linux(struct call *call, CUmemAllocationHandleType *types);
CUresult pool_props_to_linux(struct call *call, CUmemPoolProps *props);

/* luid.c */
/* The LUID of Wine's display adapter for the device; false if Wine has none. */
bool find_adapter_luid(CUdevice device, LUID *luid);

/* adapters.c */
/* Takes a Direct3D 9, 10 or 11 device. CUDA_ERROR_NO_DEVICE if CUDA cannot see its GPU. */
CUresult device_of_direct3d(void *object, CUdevice *device);
