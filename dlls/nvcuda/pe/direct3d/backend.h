/* A Direct3D resource that is registered with CUDA, and how its bytes get from one API to the other. */

#pragma once

#include "shape.h"

/* CUDA has no array that is one layer of another. So a layered texture is seen in up to two ways. */
enum view_kind
{
    WHOLE,
    BY_LAYER,
    VIEW_KINDS
};

struct view
{
    CUdeviceptr buffer;
    UINT count;
    CUmipmappedArray arrays[];
};

struct resource
{
    uint64_t handle;
    CUcontext context;
    CUstream stream; /* for the back end's copies */
    ID3D11Resource *direct3d;
    struct shape shape;
    unsigned int register_flags, map_flags;
    const struct backend *backend;
    void *state; /* the back end's own */
    volatile LONG references;
    volatile bool is_mapped, has_lost_context;
    /* The call that is changing it, and that call's next resource. */
    const struct call *volatile claimant;
    struct resource *next_claimed;
};

/* The resource's context is current in each of these, but for order(), and close() once it has been lost.
 * The call is for the log. */
struct backend
{
    /* close() follows a failure too. */
    CUresult (*open)(const struct call *call, struct resource *resource);
    void (*close)(struct resource *resource);
    /* For a map: Direct3D's earlier work becomes visible to every stream. */
    CUresult (*copy_in)(const struct call *call, struct resource *resource);
    /* For an unmap: first puts the next copy_out() behind the earlier work of the program's stream. */
    CUresult (*order)(struct resource *resource, CUstream stream);
    CUresult (*copy_out)(const struct call *call, struct resource *resource);
    /* Any thread may call this at any time. The view stays valid until close(). */
    CUresult (*get_view)(struct resource *resource, enum view_kind kind, const struct view **view);
};

extern const struct backend host_copy_backend;
