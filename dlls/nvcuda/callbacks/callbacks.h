/* Calls from the driver to Windows code. */

#ifndef NVCUDA_CALLBACKS_H
#define NVCUDA_CALLBACKS_H

#include "nvcuda_private.h"

/* Calls a function whose arguments need translating first. */
typedef uint64_t (*callback_adapter)(void *function, const uint64_t *args);

/* stubs.c */
/* Replaces the Windows function at *function with its stub, which the driver can call; NULL stays. */
CUresult use_stub(void *function, callback_adapter adapter);
/* The reverse; any other value stays. */
void restore_function(void *function);

/* carriers.c */
/* Forwards a call during which the driver calls the Windows function at *function, on this thread. */
CUresult call_with_callback(struct call *call, void *function);

/* workers.c */
/* As use_stub(), for a function that the driver may call on a thread of its own. */
CUresult use_stub_with_worker(void *function, callback_adapter adapter);
/* Forwards a call that may put callbacks into a stream. */
CUresult forward_to_stream(struct call *call, CUstream stream);

/* graph_nodes.c */
void node_params_to_windows(CUgraphNodeParams *node);

#endif
