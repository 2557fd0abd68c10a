/* Entry points that take a callback as an argument. */

#include "callbacks.h"

#include "aids/watch.h"

static CUresult enqueue(struct call *call, void *function, CUstream stream)
{
    CUresult result = use_stub_with_worker(function, NULL);

    return result ? result : forward_to_stream(call, stream);
}

static CUresult register_callback(struct call *call, void *function, callback_adapter adapter)
{
    CUresult result = use_stub(function, adapter);

    return result ? result : forward_with_worker(call);
}

CUresult call_with_callback(struct call *call, void *function)
{
    CUresult result = use_stub(function, NULL);

    return result ? result : forward(call);
}

CUresult wrap_cuStreamAddCallback(struct cuStreamAddCallback_params *params)
{
    return enqueue(&params->call, &params->callback, params->hStream);
}

CUresult wrap_cuLaunchHostFunc(struct cuLaunchHostFunc_params *params)
{
    return enqueue(&params->call, &params->fn, params->hStream);
}

CUresult wrap_cuLaunchHostFunc_v2(struct cuLaunchHostFunc_v2_params *params)
{
    return enqueue(&params->call, &params->fn, params->hStream);
}

CUresult wrap_cuGraphLaunch(struct cuGraphLaunch_params *params)
{
    return forward_to_stream(&params->call, params->hStream);
}

CUresult wrap_cuUserObjectCreate(struct cuUserObjectCreate_params *params)
{
    return register_callback(&params->call, &params->destroy, NULL);
}

CUresult wrap_cuDeviceRegisterAsyncNotification(struct cuDeviceRegisterAsyncNotification_params *params)
{
    return register_callback(&params->call, &params->callbackFunc, NULL);
}

CUresult wrap_cuOccupancyMaxPotentialBlockSize(struct cuOccupancyMaxPotentialBlockSize_params *params)
{
    return call_with_callback(&params->call, &params->blockSizeToDynamicSMemSize);
}

CUresult wrap_cuOccupancyMaxPotentialBlockSizeWithFlags(
    struct cuOccupancyMaxPotentialBlockSizeWithFlags_params *params)
{
    return call_with_callback(&params->call, &params->blockSizeToDynamicSMemSize);
}

/* The program did not make the calls that an aid makes, so it hears nothing of them. */
static uint64_t adapt_log(void *function, const uint64_t *args)
{
    if (!is_in_call_of_aid())
        ((CUlogsCallback)function)((void *)args[0], (CUlogLevel)args[1], (char *)args[2], args[3]);
    return 0;
}

CUresult wrap_cuLogsRegisterCallback(struct cuLogsRegisterCallback_params *params)
{
    return register_callback(&params->call, &params->callbackFunc, adapt_log);
}

/* The driver names this process by its Unix pid. */
static uint64_t adapt_coredump(void *function, const uint64_t *args)
{
    ((CUcoredumpStatusCallback)function)((void *)args[0], GetCurrentProcessId(), (CUdevice)args[2]);
    return 0;
}

CUresult wrap_cuCoredumpRegisterStartCallback(struct cuCoredumpRegisterStartCallback_params *params)
{
    return register_callback(&params->call, &params->callback, adapt_coredump);
}

CUresult wrap_cuCoredumpRegisterCompleteCallback(struct cuCoredumpRegisterCompleteCallback_params *params)
{
    return register_callback(&params->call, &params->callback, adapt_coredump);
}

static const CUgraphNodeParams *copy_for_windows(CUgraphNodeParams *copy, const CUgraphNodeParams *node)
{
    if (!node) return NULL;
    *copy = *node;
    node_params_to_windows(copy);
    return copy;
}

static uint64_t adapt_recapture(void *function, const uint64_t *args)
{
    CUgraphNodeParams original, recaptured;

    return ((CUgraphRecaptureCallback)function)(
        (void *)args[0], (CUgraphNode)args[1], copy_for_windows(&original, (void *)args[2]),
        copy_for_windows(&recaptured, (void *)args[3]), (CUgraphRecaptureStatus)args[4]);
}

CUresult wrap_cuStreamBeginRecaptureToGraph(struct cuStreamBeginRecaptureToGraph_params *params)
{
    if (!params->callbackFunc) return forward(&params->call);
    return register_callback(&params->call, &params->callbackFunc, adapt_recapture);
}
