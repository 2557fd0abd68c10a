/* The lines of WINEDEBUG=+nvcuda and warn+nvcuda. */

#include "options.h"

#define TRACED_SLOT_ARGS 6
#define TRACED_BYTES 16

static void add_value(struct line *line, const struct param_info *param, const void *value)
{
    uint64_t bits = read_integer(value, param->size);
    int unused_bits = 64 - 8 * min(param->size, 8);
    const char *name;

    switch (param->format)
    {
    case FORMAT_UNSIGNED: line_add(line, "%llu", bits); break;
    case FORMAT_ADDRESS: line_add(line, "0x%llx", bits); break;
    case FORMAT_REAL:
        line_add_real(line, param->size == sizeof(float) ? *(const float *)value : *(const double *)value);
        break;
    case FORMAT_STRING: line_add_string(line, (const char *)bits); break;
    case FORMAT_BYTES:
        line_add(line, "{");
        for (size_t i = 0; i < min(param->size, TRACED_BYTES); i++)
            line_add(line, "%02x", ((const uint8_t *)value)[i]);
        line_add(line, param->size > TRACED_BYTES ? "...}" : "}");
        break;
    default:
        if (param->enum_names && (name = enum_name(param->enum_names, (int)bits)))
            line_add(line, "%s", name);
        else
            line_add(line, "%lld", (int64_t)(bits << unused_bits) >> unused_bits);
    }
}

static void add_arguments(struct line *line, const struct call *call)
{
    const struct private_slot_params *slot = slot_call(call);
    const struct function_info *function = function_of(call);

    line_add(line, "(");
    for (int i = 0; slot && i < (slot->slot->arg_count ?: TRACED_SLOT_ARGS); i++)
        line_add(line, "%s0x%llx", i ? ", " : "", slot->args[i]);
    FOR_EACH_PARAM (function)
    {
        line_add(line, "%s%s=", param > function->params ? ", " : "", param->name);
        if (param->direction == DIRECTION_IN)
            add_value(line, param, (const char *)call + param->offset);
        else
            line_add(line, "0x%llx", argument_value(call, param));
    }
    line_add(line, ")");
}

static void add_result(struct line *line, const struct call *call, api_status result)
{
    const char *name = enum_name(library_of(call)->status_names, result);

    if (name && returns_status(call))
        line_add(line, " = %s", name);
    else
        line_add(line, " = %u", result);
}

static void add_outputs(struct line *line, const struct call *call)
{
    const struct function_info *function = function_of(call);

    FOR_EACH_PARAM (function)
    {
        const void *output =
            param->direction == DIRECTION_IN ? NULL : (const void *)argument_value(call, param);

        if (!output || IsBadReadPtr(output, param->size)) continue;
        line_add(line, ", *%s=", param->name);
        add_value(line, param, output);
    }
}

void log_call(enum debug_class cls, const struct call *given, api_status failure)
{
    struct line name = {0}, line = {0};

    add_call_name(&name, given);
    add_arguments(&line, given);
    if (failure) add_result(&line, given, failure);
    debug_log(cls, name.text, "%s", line.text);
}

/* Has no Wine log header, so that counting lines by function name sees each call once. */
void trace_return(const struct call *given, const struct call *call, api_status result)
{
    const struct function_info *function = function_of(call);
    struct line line = {0};

    line_add(&line, "%04lx:ret ", GetCurrentThreadId());
    add_call_name(&line, call);
    if (!result && function->result)
    {
        line_add(&line, " = ");
        add_value(&line, function->result, (const char *)call + function->result->offset);
    }
    else if (result || !function->returns_nothing)
        add_result(&line, call, result);
    if (!result) add_outputs(&line, given);
    debug_write_plain(&line);
}
