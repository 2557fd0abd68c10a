/* Objects of other APIs. The kinds that only Windows has are refused by name. */

#include "interop.h"

#define REFUSE(kind)                                                                                         \
    case kind: return refuse_because(&params->call, #kind " has no Linux counterpart.")

CUresult wrap_cuImportExternalMemory(struct cuImportExternalMemory_params *params)
{
    switch (IS_READABLE(params->memHandleDesc) ? params->memHandleDesc->type : 0)
    {
        REFUSE(CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32);
        REFUSE(CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_KMT);
        REFUSE(CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_HEAP);
        REFUSE(CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE);
        REFUSE(CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE);
        REFUSE(CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE_KMT);
    default: return forward(&params->call);
    }
}

CUresult wrap_cuImportExternalSemaphore(struct cuImportExternalSemaphore_params *params)
{
    switch (IS_READABLE(params->semHandleDesc) ? params->semHandleDesc->type : 0)
    {
        REFUSE(CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32);
        REFUSE(CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32_KMT);
        REFUSE(CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D12_FENCE);
        REFUSE(CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_FENCE);
        REFUSE(CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_KEYED_MUTEX);
        REFUSE(CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_KEYED_MUTEX_KMT);
        REFUSE(CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_WIN32);
    default: return forward(&params->call);
    }
}

CUresult wrap_cuCtxCreate_v4(struct cuCtxCreate_v4_params *params)
{
    const CUctxCreateParams *options = params->ctxCreateParams;

    if (IS_READABLE(options) && IS_READABLE(options->cigParams) &&
        options->cigParams->sharedDataType == CIG_DATA_TYPE_D3D12_COMMAND_QUEUE)
        return refuse_because(&params->call, "The Linux driver cannot share a Direct3D 12 command queue.");
    return forward(&params->call);
}

CUresult wrap_cuStreamBeginCaptureToCig(struct cuStreamBeginCaptureToCig_params *params)
{
    const CUstreamCigCaptureParams *capture = params->streamCigCaptureParams;

    if (IS_READABLE(capture) && IS_READABLE(capture->streamCigParams))
        return refuse_because(&params->call, "The Linux driver cannot record into a Windows command list.");
    return forward(&params->call);
}
