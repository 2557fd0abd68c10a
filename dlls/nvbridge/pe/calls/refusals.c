/* Calls that we fail ourselves. */

#include <string.h>

#include "calls.h"

api_status refuse_because(struct call *call, const char *cause)
{
    const struct function_info *function = function_of(call);

    FOR_EACH_PARAM (function)
    {
        void *output = param->direction == DIRECTION_OUT ? (void *)argument_value(call, param) : NULL;

        if (output && !IsBadWritePtr(output, param->size)) memset(output, 0, param->size);
    }
    FIXME("%s is not supported. %s", function->name, cause);
    return own_error(library_of(call), library_of(call)->errors.refused);
}

api_status refuse(struct call *call)
{
    return refuse_because(call, function_of(call)->refusal);
}

void log_rejection(const struct call *call, const char *format, ...)
{
    struct line cause = {0};
    va_list args;

    va_start(args, format);
    line_add_list(&cause, format, args);
    va_end(args);
    ERR("%s: %s", function_of(call)->name, cause.text);
}
