/* Objects of ours that belong to a CUDA context, and are released when it ends. */

#pragma once

#include "pe_calls.h"

/* Without a context, the driver has already destroyed the CUDA objects that it held. */
typedef void (*release_function)(void *value, bool has_context);

/* CUDA_ERROR_ALREADY_ACQUIRED if the context has a value under that key. */
CUresult attach_to_context(CUcontext context, const void *key, void *value, release_function release);
void *find_attachment(CUcontext context, const void *key);
/* Does not release the value. */
void detach_from_context(CUcontext context, const void *key);

/* Before the context ends. Driver 580 writes to freed memory if it has to destroy a mipmapped array itself.
 */
void release_attachments(CUcontext context);
/* For the contexts that have ended without that. */
void release_late_attachments(void);
