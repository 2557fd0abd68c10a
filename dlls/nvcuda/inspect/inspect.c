/* Hooks these aids into the bridge's. */

#include "inspect.h"

static bool checking, warning, tracking, watching_images;

static CUresult inspect(struct call *call)
{
    const struct function_info *function = function_of(call);

    if (tracking && (function->roles & BLOCK_ROLES)) return track_allocations(call);
    if (watching_images && handles_image(call)) return watch_image_call(call);
    return function->body(call);
}

static void explain(const struct call *given, CUresult result)
{
    begin_calls_of_aid();
    if (warning && !handles_image(given)) explain_lazy_load(given, result);
    if (checking) explain_pointers(given);
    end_calls_of_aid();
}

void inspect_attach(void)
{
    warning = debug_is_on(DEBUG_WARN);
    checking = read_switch(L"NVCUDA_CHECK");
    tracking = checking || keeps_stats();
    watching_images = image_loads_attach() || warning;
    if (!tracking && !watching_images) return;
    own_calls_attach();
    this_library.inspect = inspect;
    if (warning || checking) this_library.explain = explain;
}
