/* Entry points that may end a context, and with it the memory that it owns. */

#include "nvcuda_private.h"

#include "aids/watch.h"

bool driver_knows_address(uint64_t address)
{
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned int type = 0;

    /* The plural form needs no context, and answers an unknown address with zero and no error. */
    return driver_cuPointerGetAttributes(1, &attribute, (void *[]){&type}, address) || type;
}

/* The driver alone knows what a context took with it, so ask it about each block. */
static CUresult forget_vanished_memory(CUresult result)
{
    if (result) return result;
    return_vanished_pinned_memory();
    if (watching_calls) watch_context_end();
    return result;
}

CUresult wrap_cuCtxDestroy(struct cuCtxDestroy_params *params)
{
    return forget_vanished_memory(forward(&params->call));
}

CUresult wrap_cuCtxDetach(struct cuCtxDetach_params *params)
{
    return forget_vanished_memory(forward(&params->call));
}

CUresult wrap_cuGreenCtxDestroy(struct cuGreenCtxDestroy_params *params)
{
    return forget_vanished_memory(forward(&params->call));
}

CUresult wrap_cuDevicePrimaryCtxReset(struct cuDevicePrimaryCtxReset_params *params)
{
    return forget_vanished_memory(forward(&params->call));
}

CUresult wrap_cuDevicePrimaryCtxRelease(struct cuDevicePrimaryCtxRelease_params *params)
{
    CUresult result = forward(&params->call);
    unsigned int flags;
    int active;

    if (!result && !driver_cuDevicePrimaryCtxGetState(params->dev, &flags, &active) && active) return result;
    return forget_vanished_memory(result);
}
