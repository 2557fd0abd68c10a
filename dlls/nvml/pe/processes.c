/* Converts process ids: the library uses Linux ids, and the program Windows ids. */

#include "pe_calls.h"

/* Before the call, *count is the list's capacity. Afterwards it may be the larger number that is needed. */
static nvmlReturn_t forward_list(struct call *call, void *list, size_t member, size_t stride,
                                 const unsigned int *count)
{
    unsigned int capacity = IS_READABLE(count) ? *count : 0;
    nvmlReturn_t result = forward(call);

    for (size_t i = 0; !result && list && capacity && i < min(capacity, *count); i++)
    {
        unsigned int *id = (unsigned int *)((char *)list + i * stride + member);

        *id = windows_process_id(*id);
    }
    return result;
}

#define FORWARD_LIST(call, list, count)                                                                      \
    forward_list(call, list, offsetof(__typeof__(*(list)), pid), sizeof(*(list)), &(count))

nvmlReturn_t list_processes(struct call *call, const unsigned int *count)
{
    const struct param_info *ids = find_param(call, ARG_PIDS);

    return forward_list(call, (void *)get_argument(call, ARG_PIDS), ids->member, ids->stride, count);
}

nvmlReturn_t
wrap_nvmlDeviceGetRunningProcessDetailList(struct nvmlDeviceGetRunningProcessDetailList_params *params)
{
    const nvmlProcessDetailList_t *list = params->plist;

    if (!IS_READABLE(list) || list->version != nvmlProcessDetailList_v1) return forward(&params->call);
    return FORWARD_LIST(&params->call, list->procArray, list->numProcArrayEntries);
}

nvmlReturn_t
wrap_nvmlDeviceGetProcessesUtilizationInfo(struct nvmlDeviceGetProcessesUtilizationInfo_params *params)
{
    const nvmlProcessesUtilizationInfo_t *list = params->procesesUtilInfo;

    if (!IS_READABLE(list) || list->version != nvmlProcessesUtilizationInfo_v1) return forward(&params->call);
    return FORWARD_LIST(&params->call, list->procUtilArray, list->processSamplesCount);
}

nvmlReturn_t forward_with_id(struct call *call, unsigned int *id)
{
    unsigned int given = *id;
    nvmlReturn_t result = NVML_ERROR_NOT_FOUND;

    /* Try the outer id first: /proc uses it, and so do some versions of the kernel driver. */
    if ((*id = outer_process_id(given))) result = forward(call);
    if (result == NVML_ERROR_NOT_FOUND)
    {
        *id = linux_process_id(given);
        result = forward(call);
    }
    *id = given;
    return result;
}

nvmlReturn_t wrap_nvmlDeviceGetAccountingStats_v2(struct nvmlDeviceGetAccountingStats_v2_params *params)
{
    if (IsBadWritePtr(params->stats, sizeof(*params->stats))) return forward(&params->call);
    return forward_with_id(&params->call, &params->stats->pid);
}
