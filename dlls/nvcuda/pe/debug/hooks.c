/* Connects the debug options that know CUDA to the bridge's body_hook and failure_hook. */

#include "hooks.h"

static bool checking, warning, tracking, debugging_images;

static CUresult run_body(struct call *call)
{
    const struct function_info *function = function_of(call);

    if (tracking && (function->roles & BLOCK_ROLES)) return track_allocations(call);
    if (debugging_images && handles_image(call)) return debug_image_call(call);
    return function->body(call);
}

static void explain(const struct call *given, CUresult result)
{
    begin_hidden_calls();
    if (warning && !handles_image(given)) explain_lazy_load(given, result);
    if (checking) explain_pointers(given);
    end_hidden_calls();
}

void attach_debug_hooks(void)
{
    warning = debug_is_on(DEBUG_WARN);
    checking = read_switch(L"NVCUDA_CHECK");
    tracking = checking || keeps_stats();
    debugging_images = image_loads_attach() || warning;
    if (!tracking && !debugging_images) return;
    hidden_calls_attach();
    this_library.body_hook = run_body;
    if (warning || checking) this_library.failure_hook = explain;
}
