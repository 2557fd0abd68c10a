/* Objects of ours that belong to a CUDA context, and are released when it ends. */

#pragma once

#include "pe_calls.h"

/* If has_context is false, the context has ended and the driver has destroyed its CUDA objects. */
typedef void (*release_function)(void *value, bool has_context);

/* CUDA_ERROR_ALREADY_ACQUIRED if the context has a value under that key. */
CUresult attach_to_context(CUcontext context, const void *key, void *value, release_function release);
void *find_attachment(CUcontext context, const void *key);
/* Does not release the value. */
void detach_from_context(CUcontext context, const void *key);

/* There the driver refuses every call, so no context ends and nothing can be freed. */
static inline bool is_in_host_function(void)
{
    return driver_cuCtxGetCurrent(&(CUcontext){0}) == CUDA_ERROR_NOT_PERMITTED;
}

/* Call before the context ends: driver 580 writes to freed memory if it destroys a mipmapped array itself. */
void release_attachments(CUcontext context);
/* Releases the attachments of contexts that ended without a call of release_attachments(). */
void release_late_attachments(void);
