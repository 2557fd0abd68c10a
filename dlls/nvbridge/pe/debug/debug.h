/* The debug options that all libraries share, and helpers for a library's own options. */

#pragma once

#include "calls/calls.h"

/* debug.c */
void debug_attach(void);
void debug_library(struct library *library);
void debug_detach(void);
/* Runs the call's body under all debug options that are on. */
api_status debug_call(struct call *call);
/* Runs the body under the library's hooks alone, for a call that the program did not make itself. */
api_status run_with_hooks(struct call *call);

/* results.c */
bool returns_status(const struct call *call);
/* A result of "not ready" does not count as a failure. */
bool is_failure(const struct call *call, api_status result);
const char *result_name(const struct library *library, api_status result);

/* output_files.c */
/* Creates the folder that the variable names. Returns FOLDER\PROGRAM-PID, or NULL if unset or unusable. */
WCHAR *output_stem(const WCHAR *variable);
bool read_switch(const WCHAR *variable);

/* stats.c */
bool keeps_stats(void);
void stats_memory(uint64_t device_bytes, uint64_t pinned_bytes);
void stats_thread_detach(void);
