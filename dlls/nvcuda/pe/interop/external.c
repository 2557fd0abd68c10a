/* Objects of other APIs. The kinds that only Windows has are refused by name. */

#include "interop.h"

#define KIND(name) [name] = #name " has no Linux counterpart."

static CUresult forward_unless_listed(struct call *call, const char *const *causes, size_t count,
                                      unsigned int kind)
{
    return kind < count && causes[kind] ? refuse_because(call, causes[kind]) : forward(call);
}

CUresult wrap_cuImportExternalMemory(struct cuImportExternalMemory_params *params)
{
    static const char *const causes[] = {
        KIND(CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32),
        KIND(CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_KMT),
        KIND(CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_HEAP),
        KIND(CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE),
        KIND(CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE),
        KIND(CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE_KMT),
    };

    if (!IS_READABLE(params->memHandleDesc)) return forward(&params->call);
    return forward_unless_listed(&params->call, causes, ARRAY_SIZE(causes), params->memHandleDesc->type);
}

CUresult wrap_cuImportExternalSemaphore(struct cuImportExternalSemaphore_params *params)
{
    static const char *const causes[] = {
        KIND(CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32),
        KIND(CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32_KMT),
        KIND(CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D12_FENCE),
        KIND(CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_FENCE),
        KIND(CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_KEYED_MUTEX),
        KIND(CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_KEYED_MUTEX_KMT),
        KIND(CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_WIN32),
    };

    if (!IS_READABLE(params->semHandleDesc)) return forward(&params->call);
    return forward_unless_listed(&params->call, causes, ARRAY_SIZE(causes), params->semHandleDesc->type);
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
