/* Entry points whose node parameters may hold a host function. The program's struct is never patched:
 * it may be read-only, or in use on another thread. */

#include "callbacks.h"

#include "interop/interop.h"

static CUresult forward_host_node(struct call *call, const CUDA_HOST_NODE_PARAMS **node)
{
    const CUDA_HOST_NODE_PARAMS *given = *node;
    CUDA_HOST_NODE_PARAMS copy;
    CUresult result;

    if (!IS_READABLE(given)) return forward(call);
    copy = *given;
    *node = &copy;
    if (!(result = use_stub_with_worker(&copy.fn, NULL))) result = forward(call);
    *node = given;
    return result;
}

static CUresult forward_any_node(struct call *call, CUgraphNodeParams **node)
{
    CUgraphNodeParams *given = *node, copy;
    CUresult result;

    if (!IS_READABLE(given)) return forward(call);
    copy = *given;
    if (copy.type == CU_GRAPH_NODE_TYPE_HOST)
        result = use_stub_with_worker(&copy.host.fn, NULL);
    else if (copy.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
        result = pool_props_to_linux(call, &copy.alloc.poolProps);
    else
        return forward(call);

    *node = &copy;
    if (!result) result = forward(call);
    *node = given;
    if (copy.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC && !result) given->alloc.dptr = copy.alloc.dptr;
    return result;
}

void node_params_to_windows(CUgraphNodeParams *node)
{
    if (node->type == CU_GRAPH_NODE_TYPE_HOST) restore_function(&node->host.fn);
    if (node->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
        node->alloc.poolProps.handleTypes = handle_types_to_windows(node->alloc.poolProps.handleTypes);
}

CUresult wrap_cuGraphAddHostNode(struct cuGraphAddHostNode_params *params)
{
    return forward_host_node(&params->call, &params->nodeParams);
}

CUresult wrap_cuGraphHostNodeSetParams(struct cuGraphHostNodeSetParams_params *params)
{
    return forward_host_node(&params->call, &params->nodeParams);
}

CUresult wrap_cuGraphExecHostNodeSetParams(struct cuGraphExecHostNodeSetParams_params *params)
{
    return forward_host_node(&params->call, &params->nodeParams);
}

CUresult wrap_cuGraphHostNodeGetParams(struct cuGraphHostNodeGetParams_params *params)
{
    CUresult result = forward(&params->call);

    if (!result) restore_function(&params->nodeParams->fn);
    return result;
}

CUresult wrap_cuGraphAddNode(struct cuGraphAddNode_params *params)
{
    return forward_any_node(&params->call, &params->nodeParams);
}

CUresult wrap_cuGraphAddNode_v2(struct cuGraphAddNode_v2_params *params)
{
    return forward_any_node(&params->call, &params->nodeParams);
}

CUresult wrap_cuGraphNodeSetParams(struct cuGraphNodeSetParams_params *params)
{
    return forward_any_node(&params->call, &params->nodeParams);
}

CUresult wrap_cuGraphExecNodeSetParams(struct cuGraphExecNodeSetParams_params *params)
{
    return forward_any_node(&params->call, &params->nodeParams);
}

CUresult wrap_cuGraphNodeGetParams(struct cuGraphNodeGetParams_params *params)
{
    CUresult result = forward(&params->call);

    if (!result) node_params_to_windows(params->nodeParams);
    return result;
}
