/* The one switch behind which all debugging aids sit. */

#ifndef NVCUDA_WATCH_H
#define NVCUDA_WATCH_H

#include "nvcuda_private.h"

extern bool watching_calls;

void watch_attach(void);
void watch_detach(void);
void watch_thread_detach(void);
void watch_context_end(void);
bool is_in_call_of_aid(void);
/* Runs the call's body, with the aids that are on around it. */
CUresult watch_call(struct call *call);

#endif
