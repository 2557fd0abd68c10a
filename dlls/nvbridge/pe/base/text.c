/* Text between code pages. */

#include <stdlib.h>

#include "base.h"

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
