/* Handle types in properties and attributes, between Windows terms and Linux terms. */

#include "interop.h"

#define DESCRIPTOR CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR

unsigned int handle_types_to_windows(unsigned int types)
{
    return types & DESCRIPTOR ? (types & ~DESCRIPTOR) | CU_MEM_HANDLE_TYPE_WIN32 : types;
}

CUresult handle_types_to_linux(struct call *call, CUmemAllocationHandleType *types)
{
    if (*types & DESCRIPTOR)
        return refuse_because(call, "Windows code cannot use CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR.");
    if (*types & CU_MEM_HANDLE_TYPE_WIN32_KMT)
        return refuse_because(call, "CU_MEM_HANDLE_TYPE_WIN32_KMT has no Linux counterpart.");
    if (*types & CU_MEM_HANDLE_TYPE_WIN32) *types = (*types & ~CU_MEM_HANDLE_TYPE_WIN32) | DESCRIPTOR;
    return CUDA_SUCCESS;
}

CUresult pool_props_to_linux(struct call *call, CUmemPoolProps *props)
{
    if (props->handleTypes & CU_MEM_HANDLE_TYPE_WIN32) props->win32SecurityAttributes = NULL;
    return handle_types_to_linux(call, &props->handleTypes);
}

static CUresult forward_and_convert(struct call *call, void *types)
{
    CUresult result = forward(call);

    if (!result && types) *(unsigned int *)types = handle_types_to_windows(*(unsigned int *)types);
    return result;
}

CUresult wrap_cuDeviceGetAttribute(struct cuDeviceGetAttribute_params *params)
{
    CUresult result;

    switch (params->attrib)
    {
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_WIN32_HANDLE_SUPPORTED:
        params->attrib = CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED;
        return forward(&params->call);
    case CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES:
        return forward_and_convert(&params->call, params->pi);
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_WIN32_KMT_HANDLE_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_DMA_BUF_MMAP_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HOST_ALLOC_DMA_BUF_SUPPORTED:
        if (!(result = forward(&params->call))) *params->pi = 0;
        return result;
    default: return forward(&params->call);
    }
}

CUresult wrap_cuMemPoolGetAttribute(struct cuMemPoolGetAttribute_params *params)
{
    return forward_and_convert(&params->call,
                               params->attr == CU_MEMPOOL_ATTR_EXPORT_HANDLE_TYPES ? params->value : NULL);
}

CUresult wrap_cuPointerGetAttribute(struct cuPointerGetAttribute_params *params)
{
    return forward_and_convert(
        &params->call, params->attribute == CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES ? params->data : NULL);
}

CUresult wrap_cuPointerGetAttributes(struct cuPointerGetAttributes_params *params)
{
    CUresult result = forward(&params->call);

    for (unsigned int i = 0; !result && i < params->numAttributes; i++)
    {
        unsigned int *types = params->data[i];

        if (params->attributes[i] == CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES)
            *types = handle_types_to_windows(*types);
    }
    return result;
}

CUresult
wrap_cuMemGetAllocationPropertiesFromHandle(struct cuMemGetAllocationPropertiesFromHandle_params *params)
{
    return forward_and_convert(&params->call, params->prop ? &params->prop->requestedHandleTypes : NULL);
}

CUresult wrap_cuGraphMemAllocNodeGetParams(struct cuGraphMemAllocNodeGetParams_params *params)
{
    return forward_and_convert(&params->call,
                               params->params_out ? &params->params_out->poolProps.handleTypes : NULL);
}

CUresult wrap_cuGraphAddMemAllocNode(struct cuGraphAddMemAllocNode_params *params)
{
    CUDA_MEM_ALLOC_NODE_PARAMS copy, *given = params->nodeParams;
    CUresult result;

    if (!POINT_AT_COPY(params->nodeParams, copy)) return forward(&params->call);
    if (!(result = pool_props_to_linux(&params->call, &copy.poolProps)) && !(result = forward(&params->call)))
        given->dptr = copy.dptr;
    return result;
}

CUresult forward_multicast(struct call *call, const CUmulticastObjectProp **prop)
{
    CUmemAllocationHandleType types;
    CUmulticastObjectProp copy;
    CUresult result;

    if (!POINT_AT_COPY(*prop, copy) || copy.handleTypes > UINT32_MAX) return forward(call);
    types = copy.handleTypes;
    if ((result = handle_types_to_linux(call, &types))) return result;
    copy.handleTypes = types;
    return forward(call);
}
