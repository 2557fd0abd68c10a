/* Text between code pages, and settings. */

#include <stdlib.h>
#include <wchar.h>

#include "nvcuda_private.h"

WCHAR *widen(UINT code_page, const char *text)
{
    int length = MultiByteToWideChar(code_page, 0, text, -1, NULL, 0);
    WCHAR *wide = length ? malloc(length * sizeof(*wide)) : NULL;

    if (wide) MultiByteToWideChar(code_page, 0, text, -1, wide, length);
    return wide;
}

char *narrow(UINT code_page, const WCHAR *text)
{
    int length = WideCharToMultiByte(code_page, 0, text, -1, NULL, 0, NULL, NULL);
    char *bytes = length ? malloc(length) : NULL;

    if (bytes) WideCharToMultiByte(code_page, 0, text, -1, bytes, length, NULL, NULL);
    return bytes;
}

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
