/* Direct3D resources that are registered with CUDA. Linux's driver cannot reach their memory, so each has a
 * copy of its own, which a map and an unmap bring up to date. */

#pragma once

#include "mirror.h"
#include "staging.h"

struct resource
{
    uint64_t handle;
    CUcontext context;
    struct shape shape;
    struct staging staging;
    struct mirror mirror;
    volatile LONG references;
    volatile bool is_mapped, has_lost_context;
    unsigned int map_flags;
    /* The call that is changing it, and that call's next resource. */
    const struct call *volatile claimant;
    struct resource *next_claimed;
    /* Whether its context is ending or has ended, and the next such resource. */
    bool is_orphan;
    struct resource *next_orphan;
};

/* Our handles are no valid addresses and are never used again, so a stale one cannot reach the driver. */
#define HANDLE_MARK 0xd3d0ull

static inline bool is_direct3d_handle(CUgraphicsResource handle)
{
    return (uintptr_t)handle >> 48 == HANDLE_MARK;
}

/* Logs the cause, and returns the error. */
CUresult reject(const struct call *call, CUresult error, const char *cause);
CUresult reject_for_direct3d(const struct call *call, HRESULT failure);
/* Each success needs a release_resource(). */
CUresult find_resource(const struct call *call, CUgraphicsResource handle, struct resource **resource);
void release_resource(struct resource *resource);
/* Adds it to the call's list, if it is in that state and no other call is changing it. */
CUresult claim_resource(const struct call *call, CUgraphicsResource handle, bool is_mapped,
                        struct resource **claimed);
void release_claims(struct resource *claimed);
/* Before the context ends. Driver 580 writes to freed memory if it has to destroy a mipmapped array itself.
 */
void drop_resources_of(CUcontext context);
/* After a call that may have ended a context. */
void drop_resources_without_context(void);
