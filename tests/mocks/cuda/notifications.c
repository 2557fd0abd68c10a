/* Asynchronous notifications and core dumps. */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver.h"

struct CUasyncCallbackEntry_st
{
    CUasyncCallback function;
    void *data;
    pthread_t thread;
};

struct CUcoredumpCallbackEntry_st
{
    CUcoredumpStatusCallback function;
    void *data;
};

static struct CUcoredumpCallbackEntry_st on_start, on_complete;
static char coredump_paths[2][1024] = {"core_%t_%h_%p.nvcudmp", "corepipe.cuda.%h.%p"};

static void *notify(void *argument)
{
    CUasyncNotificationInfo info = {CU_ASYNC_NOTIFICATION_TYPE_OVER_BUDGET, {{5ull << 32}}};
    CUasyncCallbackHandle entry = argument;

    entry->function(&info, entry->data, entry);
    return NULL;
}

/* The device is over its budget once, just after each registration. */
CUresult cuDeviceRegisterAsyncNotification(CUdevice device, CUasyncCallback function, void *data,
                                           CUasyncCallbackHandle *handle)
{
    TRY(check_device(device));
    REQUIRE(function && handle, CUDA_ERROR_INVALID_VALUE);
    *handle = malloc(sizeof(**handle));
    **handle = (struct CUasyncCallbackEntry_st){.function = function, .data = data};
    return pthread_create(&(*handle)->thread, NULL, notify, *handle) ? CUDA_ERROR_OUT_OF_MEMORY
                                                                     : CUDA_SUCCESS;
}

CUresult cuDeviceUnregisterAsyncNotification(UNUSED CUdevice device, CUasyncCallbackHandle handle)
{
    pthread_join(handle->thread, NULL);
    free(handle);
    return CUDA_SUCCESS;
}

void report_core_dump(CUdevice device)
{
    if (on_start.function) on_start.function(on_start.data, getpid(), device);
    if (on_complete.function) on_complete.function(on_complete.data, getpid(), device);
}

static CUresult listen_for_dump(CUcoredumpCallbackHandle entry, CUcoredumpStatusCallback function, void *data,
                                CUcoredumpCallbackHandle *handle)
{
    REQUIRE(function, CUDA_ERROR_INVALID_VALUE);
    *entry = (struct CUcoredumpCallbackEntry_st){function, data};
    if (handle) *handle = entry;
    return CUDA_SUCCESS;
}

CUresult cuCoredumpRegisterStartCallback(CUcoredumpStatusCallback function, void *data,
                                         CUcoredumpCallbackHandle *handle)
{
    return listen_for_dump(&on_start, function, data, handle);
}

CUresult cuCoredumpRegisterCompleteCallback(CUcoredumpStatusCallback function, void *data,
                                            CUcoredumpCallbackHandle *handle)
{
    return listen_for_dump(&on_complete, function, data, handle);
}

CUresult cuCoredumpDeregisterStartCallback(CUcoredumpCallbackHandle handle)
{
    handle->function = NULL;
    return CUDA_SUCCESS;
}
ALIAS(cuCoredumpDeregisterCompleteCallback, cuCoredumpDeregisterStartCallback);

CUresult cuCoredumpSetAttribute(CUcoredumpSettings setting, void *value, size_t *size)
{
    REQUIRE(setting == CU_COREDUMP_FILE || setting == CU_COREDUMP_PIPE, CUDA_ERROR_NOT_SUPPORTED);
    REQUIRE(value && size && *size <= sizeof(*coredump_paths), CUDA_ERROR_INVALID_VALUE);
    snprintf(coredump_paths[setting == CU_COREDUMP_PIPE], sizeof(*coredump_paths), "%.*s", (int)*size,
             (char *)value);
    return CUDA_SUCCESS;
}
ALIAS(cuCoredumpSetAttributeGlobal, cuCoredumpSetAttribute);

CUresult cuCoredumpGetAttribute(CUcoredumpSettings setting, void *value, size_t *size)
{
    const char *path = coredump_paths[setting == CU_COREDUMP_PIPE];

    REQUIRE(setting == CU_COREDUMP_FILE || setting == CU_COREDUMP_PIPE, CUDA_ERROR_NOT_SUPPORTED);
    REQUIRE(size && (!value || *size > strlen(path)), CUDA_ERROR_INVALID_VALUE);
    if (value) strcpy(value, path);
    *size = sizeof(*coredump_paths);
    return CUDA_SUCCESS;
}
ALIAS(cuCoredumpGetAttributeGlobal, cuCoredumpGetAttribute);
