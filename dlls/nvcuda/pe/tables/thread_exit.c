/* A table that only the Windows driver has: older runtimes learn from it that a thread is ending. */

#include "export_tables.h"

struct subscriber
{
    uint64_t serial; /* the handle */
    thread_exit_notice notice;
    void *data;
};

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct map subscribers = MAP_OF(struct subscriber);
static uint64_t last_serial;

static CUresult add_subscriber(void **handle, thread_exit_notice notice, void *data)
{
    struct subscriber *subscriber;

    if (!handle || !notice) return CUDA_ERROR_INVALID_VALUE;
    EnterCriticalSection(&lock);
    if ((subscriber = map_add(&subscribers, ++last_serial)))
    {
        *subscriber = (struct subscriber){last_serial, notice, data};
        *handle = (void *)last_serial;
    }
    LeaveCriticalSection(&lock);
    return subscriber ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult remove_subscriber(void *handle, void **data)
{
    struct subscriber removed;

    EnterCriticalSection(&lock);
    map_remove(&subscribers, (uintptr_t)handle, &removed);
    LeaveCriticalSection(&lock);
    if (!removed.serial) return CUDA_ERROR_INVALID_VALUE;
    if (data) *data = removed.data;
    return CUDA_SUCCESS;
}

const struct thread_exit_table thread_exit_table = {sizeof(thread_exit_table), add_subscriber,
                                                    remove_subscriber};

/* Newest first. A notice may add or remove subscribers, so search for each anew, by serial number. */
void send_thread_exit_notices(void)
{
    for (uint64_t below = UINT64_MAX;;)
    {
        struct subscriber copy = {0};

        EnterCriticalSection(&lock);
        FOR_EACH_ENTRY (const struct subscriber, each, &subscribers)
            if (each->serial < below && each->serial > copy.serial) copy = *each;
        LeaveCriticalSection(&lock);
        if (!copy.notice) return;
        copy.notice(0, copy.data);
        below = copy.serial;
    }
}
