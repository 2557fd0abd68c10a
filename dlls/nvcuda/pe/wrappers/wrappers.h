/* What the wrappers share. Their own prototypes are generated. */

#pragma once

#include "pe_calls.h"

/* start.c */
void sync_cuda_variables(void);

/* proc_address.c */
CUresult serve_linux_runtime(struct call *call);

/* graph_nodes.c */
void node_params_to_windows(CUgraphNodeParams *node);
