/* Shared by the debug options. Each *_attach() reads its setting, and returns whether the option is on. */

#pragma once

#include "debug.h"

/* trace.c: "given" is a copy of the argument block from before the call */
void log_call(enum debug_class cls, const struct call *given, api_status failure);
void trace_return(const struct call *given, const struct call *call, api_status result);

/* clock.c */
struct clock
{
    uint64_t start_ticks, ticks_per_second;
    double start_time; /* seconds since 1970 */
};
const struct clock *get_clock(void);
#define read_ticks() __builtin_ia32_rdtsc()

/* output_files.c */
/* Creates STEM.EXTENSION, or STEM-N.EXTENSION if an earlier run left that. NULL on failure. */
HANDLE create_output(const WCHAR *stem, const WCHAR *extension);
bool write_all(HANDLE file, const void *data, size_t size);
void report_output_error(const char *variable, const WCHAR *path);

/* stats.c */
bool stats_attach(void);
void stats_add_library(const struct library *library);
void stats_detach(void);
api_status stats_call(struct call *call, call_body body);

/* timeline.c */
bool timeline_attach(void);
void timeline_detach(void);
api_status timeline_call(struct call *call, call_body body);
