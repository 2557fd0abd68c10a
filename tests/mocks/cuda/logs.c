/* The error log, whose callbacks run inside the failing call. */

#include <stdio.h>
#include <stdlib.h>

#include "driver.h"

struct CUlogsCallbackEntry_st
{
    _Atomic CUlogsCallback function;
    void *data;
};

static struct CUlogsCallbackEntry_st listeners[16];
static char last_message[256];

CUresult write_text_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");

    if (!file) return CUDA_ERROR_OPERATING_SYSTEM;
    fprintf(file, "%s\n", text);
    fclose(file);
    return CUDA_SUCCESS;
}

static void add_to_log(char *message)
{
    const char *path = getenv("CUDA_LOG_FILE");

    {
        LOCKED;
        strcpy(last_message, message);
        if (path) write_text_file(path, message);
    }
    for (size_t i = 0; i < ARRAY_SIZE(listeners); i++)
    {
        CUlogsCallback listener = listeners[i].function;

        if (listener) listener(listeners[i].data, CU_LOG_LEVEL_ERROR, message, strlen(message));
    }
}

void log_failure(CUresult error, const char *function, const char *expectation)
{
    char message[sizeof(last_message)];

    snprintf(message, sizeof(message), "%s returns %d: expected %s", function, error, expectation);
    add_to_log(message);
}

void log_for_runtime(UNUSED const char *source, UNUSED CUlogLevel level, const char *format, va_list args)
{
    char message[sizeof(last_message)];

    vsnprintf(message, sizeof(message), format, args);
    add_to_log(message);
}

CUresult not_modelled(const char *function)
{
    log_failure(CUDA_ERROR_NOT_SUPPORTED, function, "a function that the mock driver models");
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuLogsRegisterCallback(CUlogsCallback function, void *data, CUlogsCallbackHandle *handle)
{
    LOCKED;
    CUlogsCallbackHandle entry = listeners;

    while (entry < listeners + ARRAY_SIZE(listeners) && entry->function) entry++;
    REQUIRE(function && entry < listeners + ARRAY_SIZE(listeners), CUDA_ERROR_INVALID_VALUE);
    entry->data = data;
    entry->function = function;
    if (handle) *handle = entry;
    return CUDA_SUCCESS;
}

CUresult cuLogsUnregisterCallback(CUlogsCallbackHandle handle)
{
    REQUIRE(handle && handle->function, CUDA_ERROR_INVALID_VALUE);
    handle->function = NULL;
    return CUDA_SUCCESS;
}

CUresult cuLogsDumpToFile(UNUSED CUlogIterator *iterator, const char *path, unsigned int flags)
{
    REQUIRE(path && !flags && !write_text_file(path, last_message), CUDA_ERROR_INVALID_VALUE);
    return CUDA_SUCCESS;
}

static const struct
{
    CUresult error;
    const char *name;
} error_names[] = {
    {CUDA_SUCCESS, "CUDA_SUCCESS"},
    {CUDA_ERROR_INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE"},
    {CUDA_ERROR_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY"},
    {CUDA_ERROR_NO_DEVICE, "CUDA_ERROR_NO_DEVICE"},
};

CUresult cuGetErrorName(CUresult error, const char **name)
{
    *name = NULL;
    for (size_t i = 0; i < ARRAY_SIZE(error_names); i++)
        if (error_names[i].error == error) *name = error_names[i].name;
    return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
ALIAS(cuGetErrorString, cuGetErrorName);
