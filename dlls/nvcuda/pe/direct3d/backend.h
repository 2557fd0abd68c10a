/* A Direct3D resource that is registered with CUDA, and how its bytes get from one API to the other. */

#pragma once

#include "shape.h"

/* A CUDA array cannot be one layer of another array, so a layered texture has up to two views. */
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
    /* The call that is mapping or changing this resource, and the next resource that the call has claimed. */
    const struct call *volatile claimant;
    struct resource *next_claimed;
};

/* The resource's context is current in each function, except in order(), and in close() after the context has
 * ended. The call parameter is only for log messages. */
struct backend
{
    /* close() is called even if open() fails. */
    CUresult (*open)(const struct call *call, struct resource *resource);
    void (*close)(struct resource *resource);
    /* For a map: Direct3D's earlier work becomes visible to every stream. */
    CUresult (*copy_in)(const struct call *call, struct resource *resource);
    /* For an unmap: order() makes the next copy_out() wait for the earlier work in the program's stream. */
    CUresult (*order)(struct resource *resource, CUstream stream);
    CUresult (*copy_out)(const struct call *call, struct resource *resource);
    /* Any thread may call this at any time. The view stays valid until close(). */
    CUresult (*get_view)(struct resource *resource, enum view_kind kind, const struct view **view);
};

extern const struct backend host_copy_backend;
