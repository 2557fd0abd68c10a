/* The parts of callbacks that depend on CUDA: streams, and arguments that need translating. */

#include "wrappers.h"

#include "debug/hooks.h"

static bool stream_is_busy(void *stream)
{
    CUstreamCaptureStatus capture;

    /* A query would invalidate a capture, in which nothing runs anyway. */
    if (driver_cuStreamIsCapturing(stream, &capture) || capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return false;
    return driver_cuStreamQuery(stream) == CUDA_ERROR_NOT_READY;
}

CUresult forward_to_stream(struct call *call, CUstream stream)
{
    if (!stream && function_of(call)->per_thread) stream = CU_STREAM_PER_THREAD;
    return forward_to_queue(call, stream, stream_is_busy);
}

/* Drops the driver's messages about calls that a debug option made. */
uint64_t adapt_log(void *function, const uint64_t *args)
{
    if (!is_in_hidden_call())
        ((CUlogsCallback)function)((void *)args[0], (CUlogLevel)args[1], (char *)args[2], args[3]);
    return 0;
}

/* The driver names this process by its Unix pid. */
uint64_t adapt_coredump(void *function, const uint64_t *args)
{
    ((CUcoredumpStatusCallback)function)((void *)args[0], GetCurrentProcessId(), (CUdevice)args[2]);
    return 0;
}

static const CUgraphNodeParams *copy_for_windows(CUgraphNodeParams *copy, const CUgraphNodeParams *node)
{
    if (!node) return NULL;
    *copy = *node;
    node_params_to_windows(copy);
    return copy;
}

uint64_t adapt_recapture(void *function, const uint64_t *args)
{
    CUgraphNodeParams original, recaptured;

    return ((CUgraphRecaptureCallback)function)(
        (void *)args[0], (CUgraphNode)args[1], copy_for_windows(&original, (void *)args[2]),
        copy_for_windows(&recaptured, (void *)args[3]), (CUgraphRecaptureStatus)args[4]);
}
