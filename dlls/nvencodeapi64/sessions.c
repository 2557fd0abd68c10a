/* See sessions.h. */

#include <stdlib.h>

#include "sessions.h"

struct event
{
    HANDLE handle;
    bool is_held;
    struct event *next; /* the held ones are in the order of their input */
};

struct session
{
    void *encoder;
    bool is_async;
    struct event *events;
    struct session *next;
};

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct session *sessions;

static struct session **session_link(const void *encoder)
{
    struct session **link = &sessions;

    while (*link && (*link)->encoder != encoder) link = &(*link)->next;
    return link;
}

/* No event has a null handle, so that finds the end. */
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
    struct session *session = malloc(sizeof(*session));

    if (!session) return false;
    EnterCriticalSection(&lock);
    *session = (struct session){.encoder = encoder, .next = sessions};
    sessions = session;
    LeaveCriticalSection(&lock);
    return true;
}

void remove_session(void *encoder)
{
    struct session **link, *session;

    EnterCriticalSection(&lock);
    if ((session = *(link = session_link(encoder)))) *link = session->next;
    LeaveCriticalSection(&lock);
    while (session && session->events) free(unlink_event(session, session->events->handle));
    free(session);
}

void set_async(void *encoder, bool async)
{
    struct session *session;

    EnterCriticalSection(&lock);
    if ((session = *session_link(encoder))) session->is_async = async;
    LeaveCriticalSection(&lock);
}

bool is_async(void *encoder)
{
    const struct session *session;
    bool async;

    EnterCriticalSection(&lock);
    async = (session = *session_link(encoder)) && session->is_async;
    LeaveCriticalSection(&lock);
    return async;
}

static NVENCSTATUS report(NVENCSTATUS status, void *encoder, HANDLE handle)
{
    if (status == NV_ENC_ERR_INVALID_ENCODERDEVICE) ERR("%p is no open encoder", encoder);
    if (status == NV_ENC_ERR_INVALID_EVENT) ERR("the completion event %p is no open handle", handle);
    if (status == NV_ENC_ERR_EVENT_NOT_REGISTERD) ERR("the completion event %p is not registered", handle);
    return status;
}

static NVENCSTATUS find_event(void *encoder, HANDLE handle, struct session **session)
{
    if (!(*session = *session_link(encoder))) return NV_ENC_ERR_INVALID_ENCODERDEVICE;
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

NVENCSTATUS register_event(void *encoder, HANDLE handle)
{
    struct session *session;
    NVENCSTATUS status;

    EnterCriticalSection(&lock);
    status = find_event(encoder, handle, &session);
    if (status == NV_ENC_ERR_EVENT_NOT_REGISTERD) status = add_event(session, handle);
    LeaveCriticalSection(&lock);
    return report(status, encoder, handle);
}

NVENCSTATUS unregister_event(void *encoder, HANDLE handle)
{
    struct session *session;
    NVENCSTATUS status;

    EnterCriticalSection(&lock);
    if (!(status = find_event(encoder, handle, &session))) free(unlink_event(session, handle));
    LeaveCriticalSection(&lock);
    return report(status, encoder, handle);
}

NVENCSTATUS check_event(void *encoder, HANDLE handle)
{
    struct session *session;
    NVENCSTATUS status;

    EnterCriticalSection(&lock);
    status = find_event(encoder, handle, &session);
    LeaveCriticalSection(&lock);
    return report(status, encoder, handle);
}

void hold_event(void *encoder, HANDLE handle)
{
    struct session *session;
    struct event *event;

    EnterCriticalSection(&lock);
    if ((session = *session_link(encoder)) && (event = unlink_event(session, handle)))
    {
        event->is_held = true;
        append_event(session, event);
    }
    LeaveCriticalSection(&lock);
}

void set_held_events(void *encoder)
{
    const struct session *session;

    EnterCriticalSection(&lock);
    session = *session_link(encoder);
    for (struct event *event = session ? session->events : NULL; event; event = event->next)
    {
        if (event->is_held) SetEvent(event->handle);
        event->is_held = false;
    }
    LeaveCriticalSection(&lock);
}
