/* A driver that reads no argument, and gives every call the result in EMPTY_DRIVER_RESULT. */

#include <stdlib.h>

#include "cuda/driver.h"

CUresult not_modelled(UNUSED const char *function)
{
    const char *result = getenv("EMPTY_DRIVER_RESULT");

    return result ? (CUresult)strtol(result, NULL, 10) : CUDA_SUCCESS;
}
