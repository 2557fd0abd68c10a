/* Maps and unmaps resources. A list may also hold the driver's own, which are forwarded in one call. */

#include <stdlib.h>

#include "contexts/attachments.h"
#include "resources.h"

#define SHORT_LIST 64

typedef struct cuGraphicsMapResources_params map_params;

static CUresult in_its_context(CUresult (*step)(const struct call *, struct resource *),
                               const struct call *call, struct resource *resource)
{
    CUresult result = driver_cuCtxPushCurrent_v2(resource->context);

    if (result) return result;
    result = step(call, resource);
    driver_cuCtxPopCurrent_v2(NULL);
    return result;
}

static CUresult forward_the_others(map_params params)
{
    CUgraphicsResource few[SHORT_LIST], *all = params.resources;
    unsigned int total = params.count;
    CUresult result;

    params.count = 0;
    for (unsigned int i = 0; i < total; i++) params.count += !is_direct3d_handle(all[i]);
    if (!params.count) return CUDA_SUCCESS;
    params.resources = params.count <= SHORT_LIST ? few : calloc(params.count, sizeof(CUgraphicsResource));
    if (!params.resources) return CUDA_ERROR_OUT_OF_MEMORY;
    for (unsigned int i = 0, kept = 0; i < total; i++)
        if (!is_direct3d_handle(all[i])) params.resources[kept++] = all[i];
    result = forward(&params.call);
    if (params.resources != few) free(params.resources);
    return result;
}

static CUresult claim_all(const map_params *params, bool are_mapped, struct resource **claimed)
{
    CUresult result = CUDA_SUCCESS;

    if (IsBadReadPtr(params->resources, params->count * sizeof(CUgraphicsResource))) return result;
    for (unsigned int i = 0; i < params->count && !result; i++)
        if (is_direct3d_handle(params->resources[i]))
            result = claim_resource(&params->call, params->resources[i], are_mapped, claimed);
    return result;
}

static CUstream stream_of(const map_params *params)
{
    return !params->hStream && function_of(&params->call)->per_thread ? CU_STREAM_PER_THREAD
                                                                      : params->hStream;
}

static CUresult map(const map_params *params, struct resource *claimed)
{
    CUstreamCaptureStatus capture;
    CUresult result = driver_cuStreamIsCapturing(stream_of(params), &capture);

    if (!result && capture)
        return reject(&params->call, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                      "a resource cannot be mapped during stream capture");
    for (struct resource *each = claimed; each && !result; each = each->next_claimed)
        result = in_its_context(each->backend->copy_in, &params->call, each);
    if (result || (result = forward_the_others(*params))) return result;
    for (struct resource *each = claimed; each; each = each->next_claimed) each->is_mapped = true;
    return CUDA_SUCCESS;
}

static CUresult check_context(UNUSED const struct call *call, struct resource *resource)
{
    return driver_cuStreamQuery(resource->stream);
}

/* A failed kernel or a lost device still ends the mapping, so that the program can unregister. */
static CUresult unmap(const map_params *params, struct resource *claimed)
{
    CUresult waited = CUDA_SUCCESS, result;

    for (struct resource *each = claimed; each && !waited; each = each->next_claimed)
        waited = each->backend->order(each, stream_of(params));
    /* If the context is healthy, only the stream was bad: stay mapped, so that the program can try again. */
    if (waited && !in_its_context(check_context, &params->call, claimed)) return waited;
    if ((result = forward_the_others(*params)) && !waited) return result;
    result = waited;
    for (struct resource *each = claimed; each; each = each->next_claimed)
    {
        CUresult own = waited ?: in_its_context(each->backend->copy_out, &params->call, each);

        result = result ?: own;
        each->is_mapped = false;
    }
    return result;
}

static CUresult change_mapping(map_params *params, bool are_mapped)
{
    struct resource *claimed = NULL;
    CUresult result = claim_all(params, are_mapped, &claimed);

    if (!result) result = claimed ? (are_mapped ? unmap : map)(params, claimed) : forward(&params->call);
    release_claims(claimed);
    return result;
}

CUresult wrap_cuGraphicsMapResources(map_params *params)
{
    return change_mapping(params, false);
}

CUresult wrap_cuGraphicsUnmapResources(struct cuGraphicsUnmapResources_params *params)
{
    return change_mapping(&(map_params){params->call, params->count, params->resources, params->hStream},
                          true);
}

/* No stream is given, so this waits for all of them. */
static CUresult finish_and_copy_out(const struct call *call, struct resource *resource)
{
    return driver_cuCtxSynchronize() ?: resource->backend->copy_out(call, resource);
}

CUresult wrap_cuGraphicsUnregisterResource(struct cuGraphicsUnregisterResource_params *params)
{
    struct resource *resource, *claimed = NULL;
    CUresult result;

    if (!is_direct3d_handle(params->resource)) return forward(&params->call);
    if (is_in_host_function()) return CUDA_ERROR_NOT_PERMITTED;
    if ((result = find_resource(&params->call, params->resource, &resource))) return result;
    if (!(result = claim_resource(&params->call, params->resource, resource->is_mapped, &claimed)))
    {
        if (resource->is_mapped) result = in_its_context(finish_and_copy_out, &params->call, resource);
        unregister_resource(resource);
    }
    release_claims(claimed);
    release_resource(resource);
    return result;
}

CUresult wrap_cuGraphicsResourceSetMapFlags(struct cuGraphicsResourceSetMapFlags_params *params)
{
    struct resource *claimed = NULL;
    CUresult result;

    if (!is_direct3d_handle(params->resource)) return forward(&params->call);
    if (params->flags > CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD)
        return reject(&params->call, CUDA_ERROR_INVALID_VALUE,
                      "flags is not NONE, READ_ONLY or WRITE_DISCARD");
    if (!(result = claim_resource(&params->call, params->resource, false, &claimed)))
        claimed->map_flags = params->flags;
    release_claims(claimed);
    return result;
}
