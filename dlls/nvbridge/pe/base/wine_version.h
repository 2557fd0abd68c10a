/* What a version of Wine can do. Plain C. */

#pragma once

#include <stdbool.h>
#include <stdlib.h>

/* Loading a unix library by name came with 11.2. Older versions print a fixme when asked. */
static inline bool loads_by_name(const char *version)
{
    char *rest;
    long major = strtol(version, &rest, 10), minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;

    return major > 11 || (major == 11 && minor >= 2);
}
