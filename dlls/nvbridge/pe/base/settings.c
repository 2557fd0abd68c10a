/* Reads variables as people type them. */

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base.h"

WCHAR *read_setting(const WCHAR *name)
{
    static const WCHAR padding[] = L" \t\r\n\"";
    DWORD size = GetEnvironmentVariableW(name, NULL, 0);
    WCHAR *value = size ? calloc(size, sizeof(*value)) : NULL;
    size_t start, end;

    if (!value) return NULL;
    GetEnvironmentVariableW(name, value, size);
    start = wcsspn(value, padding);
    for (end = wcslen(value); end > start && wcschr(padding, value[end - 1]);) end--;
    value[end] = 0;
    if (end > start) return wmemmove(value, value + start, end - start + 1);
    free(value);
    return NULL;
}

const char *unix_variable(const char *name)
{
    struct get_variable_params params = {.name = name};

    unix_call(unix_get_variable, &params);
    return params.value;
}

bool locale_mangles(const char *unix_text)
{
    WCHAR *wide = unix_text ? widen(CP_UNIXCP, unix_text) : NULL;
    char *back = wide ? narrow(CP_UNIXCP, wide) : NULL;
    bool differs = back && strcmp(back, unix_text) != 0;

    free(back);
    free(wide);
    return differs;
}

char *expand_home(const char *path)
{
    bool in_home = *path == '~' && (!path[1] || path[1] == '/' || path[1] == '\\');
    const char *home = in_home ? unix_variable("HOME") : NULL;

    return home ? append_path(home, path + 1) : NULL;
}
