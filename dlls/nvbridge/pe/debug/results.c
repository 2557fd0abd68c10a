/* What a call's result means. */

#include "debug.h"

bool returns_status(const struct call *call)
{
    return slot_call(call) ? slot_call(call)->slot->returns_status : !function_of(call)->returns_nothing;
}

/* Functions that return nothing never count: thousands fail at exit, and would hide the real failures. */
bool is_failure(const struct call *call, api_status result)
{
    return result && result != library_of(call)->errors.not_ready && returns_status(call);
}

const char *result_name(const struct library *library, api_status result)
{
    const char *name = enum_name(library->status_names, result);

    return name ? name : "an unknown result";
}
