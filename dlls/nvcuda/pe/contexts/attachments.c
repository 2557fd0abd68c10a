/* Keeps our objects for each context, and has the driver report when a context ends. */

#include "attachments.h"

#include <stdlib.h>

#include "tables/export_tables.h"

struct attachment
{
    const void *key;
    void *value;
    release_function release;
};

struct context
{
    CUcontext handle;
    struct map attachments;
};

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct map contexts = MAP_OF(struct context);
/* By serial number, since a new context may get the same handle. */
static struct map ended_contexts = MAP_OF(struct context);

/* The driver calls this with its locks held, so release_late_attachments() does the releasing later. */
static void notice_end(CUcontext handle, UNUSED void *key, UNUSED void *value)
{
    static uint64_t serial;
    struct context context, *ended;

    EnterCriticalSection(&lock);
    if (map_remove(&contexts, (uintptr_t)handle, &context) && (ended = map_add(&ended_contexts, ++serial)))
        ended->attachments = context.attachments;
    LeaveCriticalSection(&lock);
}

/* A context can end in ways that lifetime.c does not foresee, as through a private table. */
static CUresult ask_for_notice(CUcontext context)
{
    const struct context_storage_table *storage;
    CUresult result = get_export_table((const void **)&storage, &(CUuuid)TABLE_CONTEXT_STORAGE);
    void *value;

    if (result || !storage->get(&value, context, &contexts)) return result;
    result = storage->put(context, &contexts, &contexts, notice_end);
    /* Another thread may have been first. */
    return storage->get(&value, context, &contexts) ? result : CUDA_SUCCESS;
}

CUresult attach_to_context(CUcontext handle, const void *key, void *value, release_function release)
{
    CUresult result = ask_for_notice(handle);
    struct attachment *attachment = NULL;
    struct context *context;

    if (result) return result;
    EnterCriticalSection(&lock);
    if ((context = map_add(&contexts, (uintptr_t)handle)))
    {
        context->attachments.entry_size = sizeof(*attachment);
        attachment = map_add(&context->attachments, (uintptr_t)key);
    }
    if (!attachment || attachment->release)
        result = attachment ? CUDA_ERROR_ALREADY_ACQUIRED : CUDA_ERROR_OUT_OF_MEMORY;
    else
        *attachment = (struct attachment){key, value, release};
    LeaveCriticalSection(&lock);
    return result;
}

void *find_attachment(CUcontext handle, const void *key)
{
    const struct attachment *attachment;
    const struct context *context;
    void *value = NULL;

    EnterCriticalSection(&lock);
    if ((context = map_find(&contexts, (uintptr_t)handle)) &&
        (attachment = map_find(&context->attachments, (uintptr_t)key)))
        value = attachment->value;
    LeaveCriticalSection(&lock);
    return value;
}

void detach_from_context(CUcontext handle, const void *key)
{
    struct context *context;

    EnterCriticalSection(&lock);
    if ((context = map_find(&contexts, (uintptr_t)handle)))
        map_remove(&context->attachments, (uintptr_t)key, NULL);
    LeaveCriticalSection(&lock);
}

static void release_all(struct map *attachments, bool has_context)
{
    FOR_EACH_ENTRY (const struct attachment, each, attachments) each->release(each->value, has_context);
    free(attachments->entries);
}

void release_attachments(CUcontext handle)
{
    struct context context;

    EnterCriticalSection(&lock);
    map_remove(&contexts, (uintptr_t)handle, &context);
    LeaveCriticalSection(&lock);
    release_all(&context.attachments, true);
}

void release_late_attachments(void)
{
    struct map taken;

    EnterCriticalSection(&lock);
    taken = ended_contexts;
    ended_contexts = (struct map)MAP_OF(struct context);
    LeaveCriticalSection(&lock);
    FOR_EACH_ENTRY (struct context, context, &taken) release_all(&context->attachments, false);
    free(taken.entries);
}
