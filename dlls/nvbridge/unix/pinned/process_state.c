/* Reads from /proc whether a process is exiting. */

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "budget.h"

#define PF_EXITING 4
#define FIELDS_BEFORE_FLAGS 7 /* counted from the end of the name */

/* A thread that is gone counts as exiting. */
static bool thread_is_exiting(const char *stat_path)
{
    FILE *file = fopen(stat_path, "re");
    char text[512] = "";
    const char *field;

    if (!file) return true;
    field = fread(text, 1, sizeof(text) - 1, file) ? strrchr(text, ')') : NULL;
    fclose(file);
    for (int i = 0; field && i < FIELDS_BEFORE_FLAGS; i++) field = strchr(field + 1, ' ');
    return !field || (strtoul(field, NULL, 10) & PF_EXITING);
}

/* Checks all threads, since a program's first thread may end long before the others. */
bool process_is_dying(int pid)
{
    char pattern[64];
    glob_t threads;
    bool dying;

    snprintf(pattern, sizeof(pattern), "/proc/%d/task/*/stat", pid);
    dying = !glob(pattern, GLOB_NOSORT, NULL, &threads);
    for (size_t i = 0; dying && i < threads.gl_pathc; i++) dying = thread_is_exiting(threads.gl_pathv[i]);
    globfree(&threads);
    return dying;
}
