/* Hands the driver the CUDA_* variables of the Windows environment, which getenv() cannot see. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "nvcuda_private.h"

static bool holds_path(const char *name)
{
    static const char *const path_variables[] = {
        "CUDA_CACHE_PATH", "CUDA_COREDUMP_FILE",     "CUDA_COREDUMP_PIPE",
        "CUDA_LOG_FILE",   "CUDA_MPS_LOG_DIRECTORY", "CUDA_MPS_PIPE_DIRECTORY",
    };

    for (size_t i = 0; i < ARRAY_SIZE(path_variables); i++)
        if (!strcmp(name, path_variables[i])) return true;
    return false;
}

/* For free(); NULL if the path is on no drive. */
static char *convert_path(const char *name, const char *value)
{
    WCHAR *wide;
    char *path;

    if (!*value || *value == '/' || !strcmp(value, "stdout") || !strcmp(value, "stderr"))
        return _strdup(value);
    if ((path = expand_home(value))) return path;
    if (!(wide = widen(CP_UNIXCP, value)) || !(path = unix_path(wide)))
        ERR("ignoring %s: %s is on no drive of this prefix", name, debugstr(value));
    free(wide);
    return path;
}

/* The bytes that Wine made the value of, if it did: its locale may not give them back. For free(). */
static char *original_bytes(const char *name, const WCHAR *value)
{
    const char *original = unix_variable(name);
    WCHAR *wide = original ? widen(CP_UNIXCP, original) : NULL;
    char *bytes = wide && !wcscmp(wide, value) ? _strdup(original) : narrow(CP_UNIXCP, value);

    free(wide);
    return bytes;
}

/* NAME=value as the driver should see it, for free(). */
static char *convert_variable(const WCHAR *variable)
{
    const WCHAR *equals = wcschr(variable, '=');
    char *name = equals ? narrow(CP_UNIXCP, variable) : NULL, *value, *path, *converted = NULL;

    if (!name) return NULL;
    name[strcspn(name, "=")] = 0;
    if ((value = original_bytes(_strupr(name), equals + 1)))
        value[strcspn(value, "\r")] = 0; /* from a script with CRLF line ends */
    if (value && holds_path(name))
    {
        path = convert_path(name, value);
        free(value);
        value = path;
    }
    if (value && (converted = malloc(strlen(name) + strlen(value) + 2)))
        sprintf(converted, "%s=%s", name, value);
    free(value);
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

    if (initialized || !driver_is_open()) return forward(&params->call);
    /* One thread at a time, or setenv() would race with the driver's getenv(). */
    EnterCriticalSection(&lock);
    if (!initialized) sync_environment();
    if (!(result = forward(&params->call))) initialized = true;
    LeaveCriticalSection(&lock);
    return result;
}
