/* A CUDA runtime, loaded by path so that one program serves every release and can hold two at once. */

#ifndef APPS_RUNTIME_H
#define APPS_RUNTIME_H

#include <cuda_runtime_api.h>

#include "checks.h"
#include "inputs.h"

/* Only functions whose interface is the same from 11.8 to 13.5. */
/* clang-format off */
#define RUNTIME_FUNCTIONS(X) \
    X(cudaCreateTextureObject) X(cudaDestroyTextureObject) X(cudaDeviceGetAttribute) X(cudaDeviceReset) \
    X(cudaDeviceSynchronize) X(cudaDriverGetVersion) X(cudaEventCreateWithFlags) X(cudaEventDestroy) \
    X(cudaEventElapsedTime) X(cudaEventQuery) X(cudaEventRecord) X(cudaEventSynchronize) X(cudaFree) \
    X(cudaFreeArray) X(cudaFreeHost) X(cudaGetDevice) X(cudaGetDeviceCount) X(cudaGetLastError) \
    X(cudaGraphAddHostNode) X(cudaGraphAddKernelNode) X(cudaGraphClone) X(cudaGraphCreate) \
    X(cudaGraphDestroy) X(cudaGraphExecDestroy) X(cudaGraphGetNodes) X(cudaGraphHostNodeGetParams) \
    X(cudaGraphInstantiateWithFlags) X(cudaGraphLaunch) X(cudaHostGetDevicePointer) X(cudaHostRegister) \
    X(cudaHostUnregister) X(cudaIpcCloseMemHandle) X(cudaIpcGetEventHandle) X(cudaIpcGetMemHandle) \
    X(cudaIpcOpenEventHandle) X(cudaIpcOpenMemHandle) X(cudaLaunchHostFunc) X(cudaLaunchKernel) \
    X(cudaMalloc) X(cudaMalloc3DArray) X(cudaMallocArray) X(cudaMallocHost) X(cudaMallocManaged) \
    X(cudaMemGetInfo) X(cudaMemcpy) X(cudaMemcpy2DToArray) X(cudaMemcpy3D) X(cudaMemcpyAsync) \
    X(cudaMemcpyToSymbol) X(cudaMemset) X(cudaPeekAtLastError) X(cudaPointerGetAttributes) \
    X(cudaRuntimeGetVersion) X(cudaSetDevice) X(cudaStreamAddCallback) X(cudaStreamBeginCapture) \
    X(cudaStreamCreateWithFlags) X(cudaStreamDestroy) X(cudaStreamEndCapture) X(cudaStreamQuery) \
    X(cudaStreamSynchronize) X(cudaStreamWaitEvent)
/* clang-format on */

struct runtime
{
    void *library;
#define X(name) __typeof__(name) *(name);
    RUNTIME_FUNCTIONS(X)
#undef X
};

/* The runtime that NVCUDA_TEST_CUDART names, once load_cudart() has run. */
extern struct runtime cudart;

void load_cudart(void);
/* With per_thread, binds the functions that nvcc's --default-stream per-thread would. */
void load_runtime(struct runtime *runtime, const char *path, bool per_thread);

/* Device memory that holds a copy of the bytes. */
void *upload(const void *bytes, size_t size);
void download(void *bytes, const void *device, size_t size);

#endif
