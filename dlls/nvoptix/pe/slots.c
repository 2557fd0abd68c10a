/* Wrappers for the OptiX functions that take a callback or a path, or return text. */

#include <stdlib.h>
#include <string.h>

#include "slots.h"

#define LINUX_PATH_MAX 4096

struct context_options
{
    void *log_callback, *log_data;
    int log_level, validation_mode;
};

/* Programs print the text unchecked, also after a fault. */
api_status describe_result(struct private_slot_params *params)
{
    const char *name = enum_name(this_library.status_names, (int)params->args[0]);

    params->result = (uintptr_t)(name ? name : "an unknown result");
    forward(&params->call);
    return params->result & INT32_MAX;
}

api_status create_with_log(struct private_slot_params *params)
{
    static const char *const paths[] = {"OPTIX_CACHE_PATH", NULL};
    static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
    const struct context_options *given = (const void *)params->args[1];
    /* Any member that a later version adds is then zero, which is the default. */
    struct context_options copy[4] = {0};
    api_status status;

    EnterCriticalSection(&lock);
    sync_environment("OPTIX_", NULL, paths);
    LeaveCriticalSection(&lock);
    if (!IS_READABLE(given) || !given->log_callback) return forward(&params->call);
    copy[0] = *given;
    params->args[1] = (uintptr_t)copy;
    return (status = use_async_trampoline(&params->call, &copy->log_callback)) ? status
                                                                               : forward(&params->call);
}

api_status set_log_callback(struct private_slot_params *params)
{
    api_status status = use_async_trampoline(&params->call, &params->args[1]);

    return status ? status : forward(&params->call);
}

api_status set_cache_location(struct private_slot_params *params)
{
    const char *path = (const char *)params->args[1];
    char *converted = convert_path_argument(&params->call, &path);
    api_status status;

    /* OptiX accepts a folder that it cannot make, and then runs with no cache. */
    if (!converted && path != (const char *)params->args[1]) return OPTIX_ERROR_DISK_CACHE_INVALID_PATH;
    params->args[1] = (uintptr_t)path;
    status = forward(&params->call);
    free(converted);
    return status;
}

api_status get_cache_location(struct private_slot_params *params)
{
    char *location = (char *)params->args[1], on_linux[LINUX_PATH_MAX] = "", *converted;
    size_t size = params->args[2], length;
    api_status status;

    if (!location || !size) return forward(&params->call);
    params->args[1] = (uintptr_t)on_linux;
    params->args[2] = sizeof(on_linux);
    if ((status = forward(&params->call))) return status;
    converted = *on_linux ? ansi_path_from_unix(on_linux) : NULL;
    length = strlen(converted ? converted : on_linux);
    if (length < size) memcpy(location, converted ? converted : on_linux, length + 1);
    free(converted);
    if (length < size) return OPTIX_SUCCESS;
    ERR("the cache's location needs %zu bytes, and the buffer has %zu", length + 1, size);
    return OPTIX_ERROR_INVALID_VALUE;
}
