/* nvbridge.dll, as the other DLLs see it. They can call its functions, but cannot use its variables. */

#pragma once

#include "tables/tables.h"

/* main.c */
void attach_library(struct library *library, HINSTANCE instance);

/* client/version_check.c */
/* Each DllMain must call this before any function of the bridge. Logs a mismatch. */
bool bridge_is_of_this_build(HINSTANCE instance);

/* Generated for each DLL. */
extern struct library this_library;

static inline __attribute__((always_inline)) api_status forward(struct call *call)
{
    return forward_to(&this_library, call);
}
