/* Runs a call with the debugging aids around it. */

#include <string.h>

#include "aids.h"

#define TEB_LAST_ERROR_OFFSET 0x68

bool watching_calls;
static bool tracing, warning, counting, charting, checking, watching_images;
static DWORD aid_slot; /* counts the brackets that a thread is in */

const char *result_name(CUresult result)
{
    const char *name = enum_name(CUresult_names, result);

    return name ? name : "an unknown result";
}

bool returns_curesult(const struct call *call)
{
    return call->id != call_private_slot || handles_image(call);
}

bool is_failure(const struct call *call, CUresult result)
{
    return result && result != CUDA_ERROR_NOT_READY && returns_curesult(call);
}

void watch_attach(void)
{
    tracing = debug_is_on(DEBUG_TRACE);
    warning = debug_is_on(DEBUG_WARN);
    counting = stats_attach();
    charting = timeline_attach();
    checking = read_switch(L"NVCUDA_CHECK");
    watching_images = image_loads_attach() || warning;
    watching_calls = tracing || warning || counting || charting || checking || watching_images;
    if (watching_calls) aid_slot = TlsAlloc();
}

void begin_calls_of_aid(void)
{
    TlsSetValue(aid_slot, (char *)TlsGetValue(aid_slot) + 1);
}

void end_calls_of_aid(void)
{
    TlsSetValue(aid_slot, (char *)TlsGetValue(aid_slot) - 1);
}

bool is_in_call_of_aid(void)
{
    return watching_calls && TlsGetValue(aid_slot);
}

void watch_detach(void)
{
    if (counting) stats_detach();
    if (charting) timeline_detach();
}

void watch_thread_detach(void)
{
    if (counting) stats_thread_detach();
}

void watch_context_end(void)
{
    if (counting || checking) forget_vanished_allocations();
}

static CUresult run_body(struct call *call)
{
    if ((counting || checking) && changes_allocations(call)) return track_allocations(call);
    if (watching_images && handles_image(call)) return watch_image_call(call);
    return functions[call->id].body(call);
}

static CUresult run_charted(struct call *call)
{
    return chart_call(call, run_body);
}

static CUresult run_timed(struct call *call)
{
    call_body body = charting ? run_charted : run_body;

    return counting ? count_call(call, body) : body(call);
}

static __attribute__((noinline)) CUresult run_logged(struct call *call)
{
    /* Wrappers convert arguments in place, and the log shows what the program passed. */
    size_t size = functions[call->id].block_size;
    const struct call *given = memcpy(__builtin_alloca(size), call, size);
    CUresult result;

    if (tracing) trace_entry(given);
    result = run_timed(call);
    if (tracing)
        trace_return(given, result);
    else if (warning && is_failure(given, result))
        warn_of_failure(given, result);
    if (!result) return result;
    begin_calls_of_aid();
    if (warning) explain_lazy_load(given, result);
    if (checking && is_failure(given, result)) explain_pointers(given);
    end_calls_of_aid();
    return result;
}

CUresult watch_call(struct call *call)
{
    /* GetLastError() and SetLastError(), without the calls. */
    DWORD *last_error = (DWORD *)current_teb() + TEB_LAST_ERROR_OFFSET / sizeof(DWORD), saved = *last_error;
    CUresult result = tracing || warning || checking ? run_logged(call) : run_timed(call);

    *last_error = saved;
    return result;
}
