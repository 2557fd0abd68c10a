/* Longs that the generator cannot convert: arrays of mask bits, and values that need 64 bits. */

#include <stdlib.h>
#include <string.h>

#include "pe_calls.h"

nvmlReturn_t get_mask(struct call *call, unsigned int *count, unsigned long **mask)
{
    unsigned long *given = *mask;
    size_t size = *count * sizeof(long);
    nvmlReturn_t result;

    if (!given || !size) return forward(call);
    *count -= *count / 2;
    if (!(*mask = calloc(*count, 2 * sizeof(**mask)))) return NVML_ERROR_MEMORY;
    if (!(result = forward(call))) memcpy(given, *mask, size);
    free(*mask);
    return result;
}

static void widen_type_if_needed(nvmlValueType_t *type, nvmlValue_t value)
{
    if (*type == NVML_VALUE_TYPE_UNSIGNED_LONG && value.ullVal != value.ulVal)
        *type = NVML_VALUE_TYPE_UNSIGNED_LONG_LONG;
}

nvmlReturn_t wrap_nvmlDeviceGetFieldValues(struct nvmlDeviceGetFieldValues_params *params)
{
    nvmlReturn_t result = forward(&params->call);

    for (int i = 0; !result && i < params->valuesCount; i++)
        if (!params->values[i].nvmlReturn)
            widen_type_if_needed(&params->values[i].valueType, params->values[i].value);
    return result;
}

nvmlReturn_t wrap_nvmlDeviceGetSamples(struct nvmlDeviceGetSamples_params *params)
{
    unsigned int capacity = params->samples && IS_READABLE(params->sampleCount) ? *params->sampleCount : 0;
    nvmlReturn_t result = forward(&params->call);

    for (unsigned int i = 0; !result && i < capacity && i < *params->sampleCount; i++)
        widen_type_if_needed(params->sampleValType, params->samples[i].sampleValue);
    return result;
}
