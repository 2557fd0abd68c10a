/* The table of registered resources. */

#pragma once

#include "backend.h"

/* Our handles are no valid addresses and are never used again, so a stale one cannot reach the driver. */
#define HANDLE_MARK 0xd3d0ull

static inline bool is_direct3d_handle(CUgraphicsResource handle)
{
    return (uintptr_t)handle >> 48 == HANDLE_MARK;
}

/* Each success needs a release_resource(). */
CUresult find_resource(const struct call *call, CUgraphicsResource handle, struct resource **resource);
void release_resource(struct resource *resource);
/* Adds it to the call's list, if it is in that state and no other call is changing it. */
CUresult claim_resource(const struct call *call, CUgraphicsResource handle, bool is_mapped,
                        struct resource **claimed);
void release_claims(struct resource *claimed);
