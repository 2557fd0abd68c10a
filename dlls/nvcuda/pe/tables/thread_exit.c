/* A table that only the Windows driver has: older runtimes learn from it that a thread is ending. */

#include <stdlib.h>

#include "export_tables.h"

struct subscriber
{
    struct subscriber *next;
    uint64_t serial; /* the handle */
    thread_exit_notice notice;
    void *data;
};

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct subscriber *subscribers; /* newest first */
static uint64_t last_serial;

static CUresult add_subscriber(void **handle, thread_exit_notice notice, void *data)
{
    struct subscriber *subscriber;

    if (!handle || !notice) return CUDA_ERROR_INVALID_VALUE;
    if (!(subscriber = malloc(sizeof(*subscriber)))) return CUDA_ERROR_OUT_OF_MEMORY;
    EnterCriticalSection(&lock);
    *subscriber = (struct subscriber){subscribers, ++last_serial, notice, data};
    subscribers = subscriber;
    *handle = (void *)subscriber->serial;
    LeaveCriticalSection(&lock);
    return CUDA_SUCCESS;
}

static CUresult remove_subscriber(void *handle, void **data)
{
    struct subscriber **link = &subscribers, *subscriber;

    EnterCriticalSection(&lock);
    while (*link && (*link)->serial != (uintptr_t)handle) link = &(*link)->next;
    if ((subscriber = *link)) *link = subscriber->next;
    LeaveCriticalSection(&lock);
    if (!subscriber) return CUDA_ERROR_INVALID_VALUE;
    if (data) *data = subscriber->data;
    free(subscriber);
    return CUDA_SUCCESS;
}

const struct thread_exit_table thread_exit_table = {sizeof(thread_exit_table), add_subscriber,
                                                    remove_subscriber};

/* A notice may add or remove subscribers, so find each one anew, by serial number. */
void send_thread_exit_notices(void)
{
    for (uint64_t below = UINT64_MAX;;)
    {
        struct subscriber *subscriber, copy = {0};

        EnterCriticalSection(&lock);
        for (subscriber = subscribers; subscriber && subscriber->serial >= below;)
            subscriber = subscriber->next;
        if (subscriber) copy = *subscriber;
        LeaveCriticalSection(&lock);
        if (!copy.notice) return;
        copy.notice(0, copy.data);
        below = copy.serial;
    }
}
