/* The bridge, as a DLL's own code sees it. Those that do not hold it can use what bridge.def lists. */

#pragma once

#include "pinned/pinned.h"
#include "tables/tables.h"

/* process.c */
/* For the DllMain of the DLL that holds the bridge, before it attaches its own library. */
void notify_bridge(HINSTANCE instance, DWORD reason);
void attach_library(struct library *library, HINSTANCE instance);

/* Generated for each DLL. */
extern struct library this_library;

static inline __attribute__((always_inline)) api_status forward(struct call *call)
{
    return forward_to(&this_library, call);
}

/* function_of(), for a DLL that does not hold the bridge. */
static inline const struct function_info *function_of_this(const struct call *call)
{
    return &this_library.functions[call->id - this_library.first_id];
}
