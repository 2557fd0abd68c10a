/* CUDA's side of the host copy: the resource's bytes on the GPU, and the pinned block that they travel
 * through. The copies have ended when a function returns. */

#pragma once

#include "backend.h"

struct cuda_copy
{
    const struct resource *resource;
    uint8_t *host;
    /* Each is made when the program first asks for it. */
    struct view *volatile views[VIEW_KINDS];
    /* For a layered texture: room to merge the two views. Untouched unless both exist. */
    uint8_t *both_views;
};

/* Call close_cuda_copy() even if this fails. */
CUresult open_cuda_copy(struct cuda_copy *copy, const struct resource *resource);
void close_cuda_copy(struct cuda_copy *copy, bool has_context);
CUresult find_or_add_view(struct cuda_copy *copy, enum view_kind kind, const struct view **view);
CUresult fill_views(const struct cuda_copy *copy, bool is_discarded);
CUresult read_views(const struct cuda_copy *copy);
