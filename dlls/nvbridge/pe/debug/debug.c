/* Runs a call under the debug options that are on: the trace, stats, timeline and a library's hooks. */

#include <string.h>

#include "options.h"

#define TEB_LAST_ERROR_OFFSET 0x68

static bool tracing, warning, counting, has_timeline;

void debug_attach(void)
{
    tracing = debug_is_on(DEBUG_TRACE);
    warning = debug_is_on(DEBUG_WARN);
    counting = stats_attach();
    has_timeline = timeline_attach();
}

void debug_library(struct library *library)
{
    library->is_debugged =
        tracing || warning || counting || has_timeline || library->body_hook || library->failure_hook;
    if (counting) stats_add_library(library);
}

void debug_detach(void)
{
    if (counting) stats_detach();
    if (has_timeline) timeline_detach();
}

static api_status run_body(struct call *call)
{
    call_body body_hook = library_of(call)->body_hook;

    return body_hook ? body_hook(call) : function_of(call)->body(call);
}

static api_status run_with_timeline(struct call *call)
{
    return timeline_call(call, run_body);
}

static api_status run_timed(struct call *call)
{
    call_body body = has_timeline ? run_with_timeline : run_body;

    return counting ? stats_call(call, body) : body(call);
}

/* Wrappers convert arguments in place, and the log shows what the program passed. */
#define COPY_OF(call)                                                                                        \
    memcpy(__builtin_alloca(function_of(call)->block_size), call, function_of(call)->block_size)

static api_status run_failure_hook(const struct call *given, api_status result)
{
    if (is_failure(given, result) && library_of(given)->failure_hook)
        library_of(given)->failure_hook(given, result);
    return result;
}

api_status run_with_hooks(struct call *call)
{
    const struct call *given = COPY_OF(call);

    return run_failure_hook(given, run_body(call));
}

static __attribute__((noinline)) api_status run_logged(struct call *call)
{
    const struct call *given = COPY_OF(call);
    api_status result;

    if (tracing) log_call(DEBUG_TRACE, given, 0);
    result = run_timed(call);
    if (tracing)
        trace_return(given, call, result);
    else if (warning && is_failure(given, result))
        log_call(DEBUG_WARN, given, result);
    return run_failure_hook(given, result);
}

api_status debug_call(struct call *call)
{
    /* GetLastError() and SetLastError(), without the calls. */
    DWORD *last_error = (DWORD *)current_teb() + TEB_LAST_ERROR_OFFSET / sizeof(DWORD), saved = *last_error;
    api_status result =
        tracing || warning || library_of(call)->failure_hook ? run_logged(call) : run_timed(call);

    *last_error = saved;
    return result;
}
