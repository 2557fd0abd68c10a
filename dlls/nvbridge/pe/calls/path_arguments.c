/* Calls that take a Windows path. */

#include <stdlib.h>

#include "calls.h"

/* This path can be neither read nor created, so the driver answers with its own error for a bad path. */
static const char nowhere[] = "/proc/self/no such drive/file";

char *convert_wide_path(const struct call *call, const WCHAR *wide, const char **path)
{
    char *converted, *shown;

    if (IsBadStringPtrW(wide, ~(UINT_PTR)0)) return NULL;
    if (!(converted = unix_path(wide)))
    {
        ERR("%s: %s is on no drive of this prefix", function_of(call)->name,
            debugstr(shown = narrow(CP_ACP, wide)));
        free(shown);
    }
    *path = converted ? converted : nowhere;
    return converted;
}

char *convert_path_argument(const struct call *call, const char **path)
{
    char *converted;
    WCHAR *wide;

    if (IsBadStringPtrA(*path, ~(UINT_PTR)0) || !**path) return NULL;
    converted = convert_wide_path(call, wide = widen(CP_ACP, *path), path);
    free(wide);
    return converted;
}

api_status forward_with_paths(struct call *call)
{
    const struct function_info *function = function_of(call);
    char *converted[function->param_count];
    api_status status;
    size_t count = 0;

    FOR_EACH_PARAM (function)
        if (param->role == ARG_PATH)
            converted[count++] = convert_path_argument(call, (const char **)((char *)call + param->offset));
    status = forward_call(call);
    while (count) free(converted[--count]);
    return status;
}
