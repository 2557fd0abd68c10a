/* The Unix environment, whose CUDA_* variables are kept equal to those of the Windows one. */

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "unix_private.h"

static bool has_prefix(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

/* CUDA_INJECTION64_PATH and its kin name a DLL on Windows and a shared object here. */
static bool is_shared(const char *variable)
{
    return has_prefix(variable, "CUDA_") && !has_prefix(variable, "CUDA_INJECTION") && strchr(variable, '=');
}

static bool is_listed(const char *const *list, const char *variable, size_t length)
{
    while (list && *list && strncmp(*list, variable, length) != 0) list++;
    return list && *list;
}

static void assign(const char *variable, bool keep)
{
    size_t length = strcspn(variable, "=");
    char *name = strndup(variable, length);

    if (name && keep) setenv(name, variable + length + 1, 1);
    if (name && !keep) unsetenv(name);
    free(name);
}

NTSTATUS service_get_variable(void *args)
{
    struct get_variable_params *params = args;

    params->value = getenv(params->name);
    return STATUS_SUCCESS;
}

/* Changes only what differs, since setenv() is not safe beside another thread's getenv(). */
NTSTATUS service_sync_environment(void *args)
{
    const char *const *wanted = ((struct sync_environment_params *)args)->variables;
    size_t count = 0;

    while (environ && environ[count]) count++;
    /* Backwards, since unsetenv() moves the later entries down. */
    while (count--)
    {
        const char *variable = environ[count];

        if (variable && is_shared(variable) && !is_listed(wanted, variable, strcspn(variable, "=") + 1))
            assign(variable, false);
    }
    for (; *wanted; wanted++)
        if (is_shared(*wanted) && !is_listed((const char *const *)environ, *wanted, strlen(*wanted) + 1))
            assign(*wanted, true);
    return STATUS_SUCCESS;
}
