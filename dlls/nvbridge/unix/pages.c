/* Which pages are in RAM, and advice to the kernel for those that are about to be written. */

#include <sys/mman.h>
#include <unistd.h>

#include "unix_private.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* glibc 2.28 lacks it */
#endif

NTSTATUS service_is_resident(void *args)
{
    struct is_resident_params *params = args;
    unsigned char state;

    if (mincore((void *)(params->address & -(uint64_t)getpagesize()), 1, &state))
        return STATUS_INVALID_ADDRESS;
    params->is_resident = state & 1;
    return STATUS_SUCCESS;
}

/* A kernel may refuse either, which costs only time. */
NTSTATUS service_fault_in(void *args)
{
    const struct fault_in_params *params = args;

    madvise((void *)params->huge_start, params->huge_end - params->huge_start, MADV_HUGEPAGE);
    madvise((void *)params->start, params->end - params->start, MADV_POPULATE_WRITE);
    return STATUS_SUCCESS;
}
