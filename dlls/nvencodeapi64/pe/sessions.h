/* What async mode needs to know of each session. */

#pragma once

#include "pe_calls.h"

bool add_session(void *encoder);
void remove_session(void *encoder);
/* most_held is how many pictures may wait for more input: 0 with no lookahead, and UINT32_MAX if unknown. */
void start_session(void *encoder, bool async, uint32_t most_held);
bool is_async(void *encoder);

/* These log the cause of an error. */
NVENCSTATUS register_event(void *encoder, HANDLE handle);
NVENCSTATUS unregister_event(void *encoder, HANDLE handle);
NVENCSTATUS check_event(void *encoder, HANDLE handle);

enum submission
{
    HELD,    /* the encoder needs more input */
    ENCODED, /* it has encoded all but the pictures that it looks ahead at */
    FLUSHED  /* it has encoded all, at the end of the stream */
};

/* Sets the events whose output is now there, in their order. The handle may be null. */
void note_submission(void *encoder, HANDLE handle, enum submission submission);
