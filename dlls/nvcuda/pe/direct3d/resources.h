/* The table of registered resources. */

#pragma once

#include "backend.h"

/* Our handles are not valid addresses and are never reused, so a stale handle cannot reach the driver. */
#define HANDLE_MARK 0xd3d0ull

static inline bool is_direct3d_handle(CUgraphicsResource handle)
{
    return (uintptr_t)handle >> 48 == HANDLE_MARK;
}

/* Each success needs a release_resource(). */
CUresult find_resource(const struct call *call, CUgraphicsResource handle, struct resource **resource);
void release_resource(struct resource *resource);
/* Adds the resource to *claimed. Fails if another call has claimed it, or if is_mapped does not match. */
CUresult claim_resource(const struct call *call, CUgraphicsResource handle, bool is_mapped,
                        struct resource **claimed);
void release_claims(struct resource *claimed);
void unregister_resource(const struct resource *resource);
