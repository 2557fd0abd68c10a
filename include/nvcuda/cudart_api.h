/* CUDA 13's runtime API with every entry point under its exported name, and the number of each. */

#ifndef NVCUDA_CUDART_API_H
#define NVCUDA_CUDART_API_H

#include "nvcuda/cuda_api.h"

#ifndef __GNUC__ /* the generator's preprocessor is no compiler that these headers know */
#define __GNUC__ 12
#endif
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* The Direct3D headers expect C++. */
typedef struct cudaArray cudaArray;

#include <cuda_d3d10_interop.h>
#include <cuda_d3d11_interop.h>
#include <cuda_d3d9_interop.h>
#include <cuda_gl_interop.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime_api.h>
#include <cupti_runtime_cbid.h>

/* CUPTI's list leaves these out. */
enum
{
    CUPTI_RUNTIME_TRACE_CBID_cudaSubgridWorkerGridCreate_v13030 = 559,
    CUPTI_RUNTIME_TRACE_CBID_cudaSubgridWorksetCreate_v13030,
    CUPTI_RUNTIME_TRACE_CBID_cudaSubgridCreate_v13030
};

/* What nvcc's generated code calls. Only headers for C++ declare these, if any does. */
void **__cudaRegisterFatBinary(void *image);
void __cudaRegisterFatBinaryEnd(void **module);
void __cudaUnregisterFatBinary(void **module);
char __cudaInitModule(void **module);
void __cudaRegisterFunction(void **module, const void *key, void *unused, const char *name, int thread_limit,
                            uint3 *thread, uint3 *block, dim3 *block_size, dim3 *grid_size, int *warp_size);
void __cudaRegisterVar(void **module, void *key, void *unused, const char *name, int is_extern, size_t size,
                       int is_constant, int is_global);
void __cudaRegisterManagedVar(void **module, void **address, void *unused, const char *name, int is_extern,
                              size_t size, int is_constant, int is_global);
void __cudaRegisterHostVar(void **module, const char *name, void *variable, size_t size);
void __cudaRegisterUnifiedTable(void **module, void *functions, size_t functions_size, void *data,
                                size_t data_size);
unsigned int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, cudaStream_t *stream);
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *key);
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **args, size_t shared_bytes,
                               cudaStream_t stream);
cudaError_t __cudaLaunchKernel_ptsz(cudaKernel_t kernel, dim3 grid, dim3 block, void **args,
                                    size_t shared_bytes, cudaStream_t stream);

#endif
