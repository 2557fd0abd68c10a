/* The settings of core dumps, two of which are paths. */

#include <stdlib.h>
#include <string.h>

#include "wrappers.h"

#define MAX_COREDUMP_PATH 1024

static bool is_path(CUcoredumpSettings setting)
{
    return setting == CU_COREDUMP_FILE || setting == CU_COREDUMP_PIPE;
}

CUresult set_coredump_attribute(struct call *call, CUcoredumpSettings setting, void **value, size_t **size)
{
    char given[MAX_COREDUMP_PATH + 1] = "", *converted;
    const char *path = given;
    size_t *given_size = *size, converted_size;
    CUresult result;

    if (!is_path(setting) || !IS_READABLE(given_size) || *given_size > MAX_COREDUMP_PATH ||
        IsBadStringPtrA(*value, *given_size) || !*value)
        return forward(call);
    strncpy(given, *value, *given_size);
    if (!(converted = convert_path_argument(call, &path)))
        return *given ? CUDA_ERROR_INVALID_VALUE : forward(call);
    converted_size = strlen(converted) + 1;
    *value = converted;
    *size = &converted_size;
    result = forward(call);
    *size = given_size;
    free(converted);
    return result;
}

/* The driver demands a buffer of the maximum size for a path, however short the path is. */
CUresult get_coredump_attribute(struct call *call, CUcoredumpSettings setting, char *value,
                                const size_t *size)
{
    size_t room = IS_READABLE(size) ? *size : 0;
    CUresult result = forward(call);
    char *converted;

    /* The default is a bare file name, the same on both systems. */
    if (result || !is_path(setting) || !value || *value != '/' || !(converted = ansi_path_from_unix(value)))
        return result;
    if (strlen(converted) < room)
        strcpy(value, converted);
    else
        result = CUDA_ERROR_INVALID_VALUE;
    free(converted);
    return result;
}
