/* Hands the driver the CUDA_* variables of the Windows environment, which getenv() cannot see. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "nvcuda_private.h"

static bool is_windows_path(const char *name, const char *value)
{
    static const char *const path_variables[] = {
        "CUDA_CACHE_PATH", "CUDA_COREDUMP_FILE",     "CUDA_COREDUMP_PIPE",
        "CUDA_LOG_FILE",   "CUDA_MPS_LOG_DIRECTORY", "CUDA_MPS_PIPE_DIRECTORY",
    };

    if (!*value || *value == '/' || !strcmp(value, "stdout") || !strcmp(value, "stderr")) return false;
    for (size_t i = 0; i < ARRAY_SIZE(path_variables); i++)
        if (!strcmp(name, path_variables[i])) return true;
    return false;
}

/* NAME=value as the driver should see it, for free(). */
static char *convert_variable(const WCHAR *variable)
{
    char *name = narrow(CP_UNIXCP, variable), *value = name ? strchr(name, '=') : NULL;
    char *path = NULL, *converted = NULL;

    if (value)
    {
        *value++ = 0;
        value[strcspn(value, "\r")] = 0; /* from a script with CRLF line ends */
        if (is_windows_path(_strupr(name), value))
        {
            WCHAR *wide = widen(CP_UNIXCP, value);

            if (!wide || !(path = unix_path(wide)))
                ERR("ignoring %s: %s is on no drive of this prefix", name, debugstr(value));
            value = path;
            free(wide);
        }
    }
    if (value && (converted = malloc(strlen(name) + strlen(value) + 2)))
        sprintf(converted, "%s=%s", name, value);
    free(path);
    free(name);
    return converted;
}

void sync_environment(void)
{
    WCHAR *block = GetEnvironmentStringsW();
    size_t total = 0, count = 0;
    char **variables;

    if (!block) return;
    for (const WCHAR *entry = block; *entry; entry += wcslen(entry) + 1) total++;
    if ((variables = calloc(total + 1, sizeof(*variables))))
    {
        for (const WCHAR *entry = block; *entry; entry += wcslen(entry) + 1)
            if (!_wcsnicmp(entry, L"CUDA_", 5) && (variables[count] = convert_variable(entry))) count++;
        unix_call(unix_sync_environment, &(struct sync_environment_params){(const char *const *)variables});
        while (count) free(variables[--count]);
        free(variables);
    }
    FreeEnvironmentStringsW(block);
}

CUresult wrap_cuInit(struct cuInit_params *params)
{
    static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
    static volatile bool initialized;
    CUresult result;

    if (initialized) return forward(&params->call);
    /* One thread at a time, or setenv() would race with the driver's getenv(). */
    EnterCriticalSection(&lock);
    if (!initialized) sync_environment();
    if (!(result = forward(&params->call))) initialized = true;
    LeaveCriticalSection(&lock);
    return result;
}
