/* What async mode needs to know of each session. */

#pragma once

#include "pe_calls.h"

bool add_session(void *encoder);
void remove_session(void *encoder);
void set_async(void *encoder, bool async);
bool is_async(void *encoder);

/* These log the cause of an error. */
NVENCSTATUS register_event(void *encoder, HANDLE handle);
NVENCSTATUS unregister_event(void *encoder, HANDLE handle);
NVENCSTATUS check_event(void *encoder, HANDLE handle);

/* The event's output is held back for more input. */
void hold_event(void *encoder, HANDLE handle);
/* Sets those that are held, in their order. */
void set_held_events(void *encoder);
