/* The head of every argument block that goes from the PE side to the driver. */

#ifndef NVCUDA_CALL_H
#define NVCUDA_CALL_H

#include "nvcuda/cuda_api.h"

/* The unix call returns the driver's CUresult, which is never negative, or else a failing NTSTATUS,
 * which always is. So a thunk can end in a jump to the driver. */
struct call
{
    uint32_t id; /* enum call_id */
};

#endif
