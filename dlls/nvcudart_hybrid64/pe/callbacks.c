/* The parts of callbacks that depend on the runtime: streams, and a callback inside a struct. */

#include "pe_calls.h"

static bool stream_is_busy(void *stream)
{
    enum cudaStreamCaptureStatus capture;

    /* A query would invalidate a capture, in which nothing runs anyway. */
    return !driver_cudaStreamIsCapturing(stream, &capture) && !capture &&
           driver_cudaStreamQuery(stream) == cudaErrorNotReady;
}

cudaError_t forward_to_stream(struct call *call, cudaStream_t stream)
{
    if (!stream && function_of(call)->per_thread) stream = cudaStreamPerThread;
    return forward_to_queue(call, stream, stream_is_busy);
}

static const struct cudaGraphNodeParams *copy_for_windows(struct cudaGraphNodeParams *copy,
                                                          const struct cudaGraphNodeParams *node)
{
    if (!node) return NULL;
    *copy = *node;
    if (copy->type == cudaGraphNodeTypeHost) restore_function(&copy->host.fn);
    return copy;
}

uint64_t adapt_recapture(void *function, const uint64_t *args)
{
    struct cudaGraphNodeParams original, recaptured;

    return ((cudaGraphRecaptureCallback_t)function)((void *)args[0], (cudaGraphNode_t)args[1],
                                                    copy_for_windows(&original, (void *)args[2]),
                                                    copy_for_windows(&recaptured, (void *)args[3]), args[4]);
}

cudaError_t wrap_cudaStreamBeginRecaptureToGraph(struct cudaStreamBeginRecaptureToGraph_params *params)
{
    struct cudaGraphRecaptureCallbackData copy;
    cudaError_t result;

    if (!POINT_AT_COPY(params->callbackData, copy)) return forward(&params->call);
    return (result = use_trampoline(&params->call, &copy.callbackFunc))
               ? result
               : forward_with_callback_thread(&params->call);
}
