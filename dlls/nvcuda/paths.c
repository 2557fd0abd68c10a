/* Windows paths to Unix paths, and back. */

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "nvcuda_private.h"

static char *join(const char *folder, const WCHAR *rest)
{
    char *tail = narrow(CP_UNIXCP, rest), *joined = tail ? malloc(strlen(folder) + strlen(tail) + 1) : NULL;

    if (joined)
    {
        for (char *c = tail; *c; c++)
            if (*c == '\\') *c = '/';
        strcat(strcpy(joined, folder), tail);
    }
    free(tail);
    return joined;
}

/* Wine resolves a path only if all its folders exist, so resolve as much as does and keep the rest. */
static char *resolve(WCHAR *path)
{
    for (WCHAR *end = path + wcslen(path); end > path; end--)
    {
        WCHAR separator = *end;
        char *known, *whole;

        if (separator && separator != '\\') continue;
        *end = 0;
        known = wine_get_unix_file_name(path);
        *end = separator;
        if (!known) continue;
        whole = join(known, end);
        HeapFree(GetProcessHeap(), 0, known);
        return whole;
    }
    return NULL;
}

char *unix_path(const WCHAR *path)
{
    DWORD size = GetFullPathNameW(path, 0, NULL, NULL);
    WCHAR *full = size ? malloc(size * sizeof(*full)) : NULL;
    char *resolved = full && GetFullPathNameW(path, size, full, NULL) < size ? resolve(full) : NULL;

    free(full);
    return resolved;
}

char *unix_path_from_ansi(const char *path)
{
    WCHAR *wide = widen(CP_ACP, path);
    char *resolved = wide ? unix_path(wide) : NULL;

    free(wide);
    return resolved;
}

char *ansi_path_from_unix(const char *path)
{
    WCHAR *wide = wine_get_dos_file_name(path);
    char *ansi = wide ? narrow(CP_ACP, wide) : NULL;

    HeapFree(GetProcessHeap(), 0, wide);
    return ansi;
}
