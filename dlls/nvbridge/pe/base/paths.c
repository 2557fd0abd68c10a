/* Windows paths to Unix paths, and back. */

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base.h"

char *append_path(const char *folder, const char *rest)
{
    char *joined = malloc(strlen(folder) + strlen(rest) + 1);

    if (!joined) return NULL;
    strcat(strcpy(joined, folder), rest);
    for (char *c = joined + strlen(folder); *c; c++)
        if (*c == '\\') *c = '/';
    return joined;
}

/* Wine resolves a path only if all its folders exist, so resolve as much as does and keep the rest. */
static char *resolve(WCHAR *path)
{
    for (WCHAR *end = path + wcslen(path); end > path; end--)
    {
        WCHAR separator = *end;
        char *known, *rest, *whole;

        if (separator && separator != '\\') continue;
        *end = 0;
        known = wine_get_unix_file_name(path);
        *end = separator;
        if (!known) continue;
        whole = (rest = narrow(CP_UNIXCP, end)) ? append_path(known, rest) : NULL;
        free(rest);
        HeapFree(GetProcessHeap(), 0, known);
        return whole;
    }
    return NULL;
}

/* Wine resolves a missing drive too, to a folder in dosdevices that the library might then create. */
static bool has_drive(const WCHAR *path)
{
    return path[1] != ':' || GetFileAttributesW((WCHAR[]){path[0], ':', '\\', 0}) != INVALID_FILE_ATTRIBUTES;
}

char *unix_path(const WCHAR *path)
{
    DWORD size = GetFullPathNameW(path, 0, NULL, NULL);
    WCHAR *full = size ? malloc(size * sizeof(*full)) : NULL;
    char *resolved =
        full && GetFullPathNameW(path, size, full, NULL) < size && has_drive(full) ? resolve(full) : NULL;

    free(full);
    return resolved;
}

char *ansi_path_from_unix(const char *path)
{
    WCHAR *wide = wine_get_dos_file_name(path);
    char *ansi = wide ? narrow(CP_ACP, wide) : NULL;

    HeapFree(GetProcessHeap(), 0, wide);
    return ansi;
}
