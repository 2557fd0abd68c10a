/* Writes observations; see observe.h. */

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "observe.h"

void observe(const char *format, ...)
{
    const char *path = getenv("NVCUDA_TEST_OBSERVATIONS");
    char line[4096];
    va_list args;
    FILE *file;

    if (!path || !(file = fopen(path, "ab"))) return;
    va_start(args, format);
    vsnprintf(line, sizeof(line), format, args);
    va_end(args);
    for (char *c = line; *c; c++)
        if (*c == '\n' || *c == '\r') *c = '|';
    fprintf(file, "%s\n", line);
    fclose(file);
}
