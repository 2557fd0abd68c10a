/* CUDA's side of a shared resource: its copy on the GPU, and the pinned one that it travels through.
 * Each function needs the mirror's context to be current, and its copies have ended when it returns. */

#pragma once

#include "shape.h"

/* CUDA has no array that is one layer of another. So a layered texture has up to two copies on the GPU, each
 * made when the program first asks for it. */
enum view_kind
{
    WHOLE,
    BY_LAYER,
    VIEW_KINDS
};

struct view
{
    CUdeviceptr buffer;
    uint8_t *result; /* for merging the two views; untouched unless both exist */
    UINT count;
    CUmipmappedArray arrays[];
};

struct mirror
{
    const struct shape *shape;
    unsigned int flags; /* of the registration */
    CUstream stream;
    uint8_t *host;
    struct view *volatile views[VIEW_KINDS];
};

/* After a failure too, it must be closed. */
CUresult open_mirror(struct mirror *mirror, const struct shape *shape, unsigned int flags);
/* With no context, that has ended and taken CUDA's objects along. */
void close_mirror(struct mirror *mirror, bool has_context);
/* Any thread may call this at any time. */
CUresult get_view(struct mirror *mirror, enum view_kind kind, const struct view **view);
CUresult fill_views(const struct mirror *mirror, bool is_discarded);
CUresult read_views(const struct mirror *mirror);
