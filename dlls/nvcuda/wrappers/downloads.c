/* Copies to the host, whose pages may never have been touched. */

#include "wrappers.h"

/* Wine's heap keeps the pages of smaller blocks. */
#define LARGE_COPY (1 << 20)

CUresult download(struct call *call)
{
    size_t size = get_argument(call, ARG_SIZE);

    if (size >= LARGE_COPY) prepare_fresh_pages((void *)get_argument(call, ARG_TO_FILL), size);
    return forward(call);
}

CUresult download_rows(struct call *call)
{
    const CUDA_MEMCPY2D *copy = (const void *)get_argument(call, ARG_COPY_2D);

    /* A narrow column would leave most of the pages unused. */
    if (IS_READABLE(copy) && copy->dstMemoryType == CU_MEMORYTYPE_HOST &&
        copy->WidthInBytes * copy->Height >= LARGE_COPY && copy->dstPitch / 2 <= copy->WidthInBytes)
        prepare_fresh_pages((char *)copy->dstHost + copy->dstY * copy->dstPitch + copy->dstXInBytes,
                            (copy->Height - 1) * copy->dstPitch + copy->WidthInBytes);
    return forward(call);
}
