/* The head of every argument block that goes from the PE side to the driver. */

#ifndef NVCUDA_CALL_H
#define NVCUDA_CALL_H

#include "nvcuda/cuda_api.h"

struct call
{
    uint32_t id; /* enum call_id */
    CUresult result;
};

#endif
