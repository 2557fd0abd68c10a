/* For programs that must load the driver themselves, at a time of their choosing. */

#ifndef NVCUDA_LATE_BINDING_H
#define NVCUDA_LATE_BINDING_H

#include <stdio.h>
#include <stdlib.h>

#include "nvcuda/cuda_api.h"
#include "system.h"

#define LATE(name) ((__typeof__(name) *)find_export(#name))
#define MUST(call) must(call, #call)

static inline void must(CUresult result, const char *call)
{
    if (!result) return;
    printf("%s returned %d\n", call, result);
    exit(1);
}

static inline CUcontext start_late(void)
{
    CUcontext context = NULL;

    MUST(load_driver() ? CUDA_SUCCESS : CUDA_ERROR_FILE_NOT_FOUND);
    MUST(LATE(cuInit)(0));
    MUST(LATE(cuDevicePrimaryCtxRetain)(&context, 0));
    MUST(LATE(cuCtxSetCurrent)(context));
    return context;
}

#endif
