/* Tracks each session's completion events, and sets each event when its picture's output is ready. */

#include <stdlib.h>

#include "sessions.h"

struct event
{
    HANDLE handle;
    uint64_t picture;   /* the picture that the event waits for, counted from 1; or 0 */
    struct event *next; /* waiting events are in picture order */
};

struct session
{
    void *encoder;
    bool is_async, has_output;
    uint64_t submitted, ready; /* counts of pictures; the first "ready" have their output */
    uint32_t most_held;        /* by the configuration */
    uint32_t lookahead;        /* known once it has output */
    struct event *events;
};

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct map sessions = MAP_OF(struct session);

/* Returns the link that points to the event. A NULL handle finds the end of the list. */
static struct event **event_link(struct session *session, HANDLE handle)
{
    struct event **link = &session->events;

    while (*link && (*link)->handle != handle) link = &(*link)->next;
    return link;
}

static struct event *unlink_event(struct session *session, HANDLE handle)
{
    struct event **link = event_link(session, handle), *event = *link;

    if (event) *link = event->next;
    return event;
}

static void append_event(struct session *session, struct event *event)
{
    event->next = NULL;
    *event_link(session, NULL) = event;
}

bool add_session(void *encoder)
{
    bool is_added;

    EnterCriticalSection(&lock);
    is_added = map_add(&sessions, (uintptr_t)encoder);
    LeaveCriticalSection(&lock);
    return is_added;
}

void remove_session(void *encoder)
{
    struct session session;

    EnterCriticalSection(&lock);
    map_remove(&sessions, (uintptr_t)encoder, &session);
    LeaveCriticalSection(&lock);
    while (session.events) free(unlink_event(&session, session.events->handle));
}

void start_session(void *encoder, bool async, uint32_t most_held)
{
    struct session *session;

    EnterCriticalSection(&lock);
    if ((session = map_find(&sessions, (uintptr_t)encoder)))
    {
        session->is_async = async;
        session->most_held = most_held;
    }
    LeaveCriticalSection(&lock);
}

bool is_async(void *encoder)
{
    const struct session *session;
    bool async;

    EnterCriticalSection(&lock);
    async = (session = map_find(&sessions, (uintptr_t)encoder)) && session->is_async;
    LeaveCriticalSection(&lock);
    return async;
}

static NVENCSTATUS find_event(void *encoder, HANDLE handle, struct session **session)
{
    if (!(*session = map_find(&sessions, (uintptr_t)encoder))) return NV_ENC_ERR_INVALID_ENCODERDEVICE;
    if (!handle) return NV_ENC_ERR_INVALID_EVENT;
    return *event_link(*session, handle) ? NV_ENC_SUCCESS : NV_ENC_ERR_EVENT_NOT_REGISTERD;
}

static NVENCSTATUS add_event(struct session *session, HANDLE handle)
{
    struct event *event;

    if (!GetHandleInformation(handle, &(DWORD){0})) return NV_ENC_ERR_INVALID_EVENT;
    if (!(event = calloc(1, sizeof(*event)))) return NV_ENC_ERR_OUT_OF_MEMORY;
    event->handle = handle;
    append_event(session, event);
    return NV_ENC_SUCCESS;
}

NVENCSTATUS use_event(void *encoder, HANDLE handle, enum event_action action)
{
    struct session *session;
    NVENCSTATUS status;

    EnterCriticalSection(&lock);
    status = find_event(encoder, handle, &session);
    if (action == UNREGISTER_EVENT && !status) free(unlink_event(session, handle));
    if (action == REGISTER_EVENT && status == NV_ENC_ERR_EVENT_NOT_REGISTERD)
        status = add_event(session, handle);
    LeaveCriticalSection(&lock);
    if (status == NV_ENC_ERR_INVALID_ENCODERDEVICE) ERR("%p is not an open encoder", encoder);
    if (status == NV_ENC_ERR_INVALID_EVENT) ERR("the completion event %p is not an open handle", handle);
    if (status == NV_ENC_ERR_EVENT_NOT_REGISTERD) ERR("the completion event %p is not registered", handle);
    return status;
}

/* The Linux encoder does not say which outputs are ready after a success. With lookahead, it first fills its
 * queue, and the first picture is not a B-frame. So the number of pictures before the first success is the
 * queue's length, and that many pictures stay behind from then on. */
static void count_ready(struct session *session, enum submission submission)
{
    uint64_t behind = session->submitted - session->ready;

    if (submission == ENCODED && !session->has_output && session->most_held) session->lookahead = behind - 1;
    if (submission == ENCODED) session->has_output = true;

    if (submission == FLUSHED)
        behind = 0;
    else if (submission == ENCODED)
        behind = min(behind, session->lookahead);
    /* That length may include room for B-frames. Counting them twice could use up the program's buffers. */
    else if (session->lookahead && session->lookahead <= session->most_held)
        behind = min(behind, session->most_held);
    session->ready = session->submitted - behind;
}

void note_submission(void *encoder, HANDLE handle, enum submission submission)
{
    struct session *session;
    struct event *event;

    EnterCriticalSection(&lock);
    if ((session = map_find(&sessions, (uintptr_t)encoder)))
    {
        session->submitted++;
        if ((event = unlink_event(session, handle)))
        {
            /* An event that is given again keeps its first picture, or it might never be set. */
            if (!event->picture) event->picture = session->submitted;
            append_event(session, event);
        }
        count_ready(session, submission);
        for (event = session->events; event; event = event->next)
            if (event->picture && event->picture <= session->ready)
            {
                SetEvent(event->handle);
                event->picture = 0;
            }
    }
    LeaveCriticalSection(&lock);
}
