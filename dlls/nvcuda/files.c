/* Entry points that take or give a path. */

#include <stdlib.h>
#include <string.h>

#include "nvcuda_private.h"

#define MAX_COREDUMP_PATH 1024

/* Can be neither read nor created, so the driver answers with its own error for a bad path. */
static const char nowhere[] = "/proc/self/no such drive/file";

/* Points *path at its Unix form, and returns what is to be freed. */
static char *convert(const struct call *call, const char **path)
{
    char *converted;

    if (IsBadStringPtrA(*path, ~(UINT_PTR)0) || !**path) return NULL;
    if (!(converted = unix_path_from_ansi(*path)))
        ERR("%s: %s is on no drive of this prefix", functions[call->id].name, debugstr(*path));
    *path = converted ? converted : nowhere;
    return converted;
}

static CUresult forward_with_path(struct call *call, const char **path)
{
    char *converted = convert(call, path);
    CUresult result = forward(call);

    free(converted);
    return result;
}

CUresult wrap_cuModuleLoad(struct cuModuleLoad_params *params)
{
    return forward_with_path(&params->call, &params->fname);
}

CUresult wrap_cuLibraryLoadFromFile(struct cuLibraryLoadFromFile_params *params)
{
    return forward_with_path(&params->call, &params->fileName);
}

CUresult wrap_cuLinkAddFile(struct cuLinkAddFile_params *params)
{
    return forward_with_path(&params->call, &params->path);
}

CUresult wrap_cuGraphDebugDotPrint(struct cuGraphDebugDotPrint_params *params)
{
    return forward_with_path(&params->call, &params->path);
}

CUresult wrap_cuLogsDumpToFile(struct cuLogsDumpToFile_params *params)
{
    return forward_with_path(&params->call, &params->pathToFile);
}

CUresult wrap_cuProfilerInitialize(struct cuProfilerInitialize_params *params)
{
    char *config = convert(&params->call, &params->configFile);
    CUresult result = forward_with_path(&params->call, &params->outputFile);

    free(config);
    return result;
}

static bool is_coredump_path(CUcoredumpSettings setting)
{
    return setting == CU_COREDUMP_FILE || setting == CU_COREDUMP_PIPE;
}

static CUresult set_coredump_attribute(struct call *call, CUcoredumpSettings setting, void **value,
                                       size_t **size)
{
    char given[MAX_COREDUMP_PATH + 1] = "", *converted;
    const char *path = given;
    size_t *given_size = *size, converted_size;
    CUresult result;

    if (!is_coredump_path(setting) || !IS_READABLE(given_size) || *given_size > MAX_COREDUMP_PATH ||
        IsBadStringPtrA(*value, *given_size) || !*value)
        return forward(call);
    strncpy(given, *value, *given_size);
    if (!(converted = convert(call, &path))) return *given ? CUDA_ERROR_INVALID_VALUE : forward(call);
    converted_size = strlen(converted) + 1;
    *value = converted;
    *size = &converted_size;
    result = forward(call);
    *size = given_size;
    free(converted);
    return result;
}

/* For a path, the driver asks for a buffer of the largest size, whatever the length. */
static CUresult get_coredump_attribute(struct call *call, CUcoredumpSettings setting, char *value,
                                       const size_t *size)
{
    size_t room = IS_READABLE(size) ? *size : 0;
    CUresult result = forward(call);
    char *converted;

    /* The default is a bare file name, the same on both systems. */
    if (result || !is_coredump_path(setting) || !value || *value != '/' ||
        !(converted = ansi_path_from_unix(value)))
        return result;
    if (strlen(converted) < room)
        strcpy(value, converted);
    else
        result = CUDA_ERROR_INVALID_VALUE;
    free(converted);
    return result;
}

CUresult wrap_cuCoredumpSetAttribute(struct cuCoredumpSetAttribute_params *params)
{
    return set_coredump_attribute(&params->call, params->attrib, &params->value, &params->size);
}

CUresult wrap_cuCoredumpSetAttributeGlobal(struct cuCoredumpSetAttributeGlobal_params *params)
{
    return set_coredump_attribute(&params->call, params->attrib, &params->value, &params->size);
}

CUresult wrap_cuCoredumpGetAttribute(struct cuCoredumpGetAttribute_params *params)
{
    return get_coredump_attribute(&params->call, params->attrib, params->value, params->size);
}

CUresult wrap_cuCoredumpGetAttributeGlobal(struct cuCoredumpGetAttributeGlobal_params *params)
{
    return get_coredump_attribute(&params->call, params->attrib, params->value, params->size);
}
