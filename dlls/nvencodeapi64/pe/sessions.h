/* What async mode needs to know of each session. */

#pragma once

#include "pe_calls.h"

bool add_session(void *encoder);
void remove_session(void *encoder);
/* most_held is how many pictures may wait for more input: 0 with no lookahead, and UINT32_MAX if unknown. */
void start_session(void *encoder, bool async, uint32_t most_held);
bool is_async(void *encoder);

enum event_action
{
    REGISTER_EVENT,
    UNREGISTER_EVENT,
    CHECK_EVENT /* only fails unless the event is registered */
};

/* Logs the cause of an error. */
NVENCSTATUS use_event(void *encoder, HANDLE handle, enum event_action action);

enum submission
{
    HELD,    /* the encoder needs more input */
    ENCODED, /* it has encoded all but the pictures that it looks ahead at */
    FLUSHED  /* it has encoded all, at the end of the stream */
};

/* Sets the events whose output is now there, in their order. The handle may be null. */
void note_submission(void *encoder, HANDLE handle, enum submission submission);
