/* The libraries in this process, and which of them a call is for. */

#include "calls.h"

struct library *attached_libraries;

struct library *library_of(const struct call *call)
{
    struct library *library = attached_libraries;

    while (call->id - library->first_id >= library->function_count) library = library->next;
    return library;
}

const struct function_info *function_of(const struct call *call)
{
    const struct library *library = library_of(call);

    return &library->functions[call->id - library->first_id];
}

void *function_numbered(const struct library *library, uint64_t number)
{
    return number < library->number_count && library->by_number[number] ? library->by_number[number]->address
                                                                        : NULL;
}

api_status own_error(const struct library *library, api_status status)
{
    if (status && library->on_error) library->on_error(status);
    return status;
}

void *native_function(uint32_t id)
{
    return unixlib.driver_functions ? unixlib.driver_functions[id] : NULL;
}

void *linux_entry(uint32_t id)
{
    return unixlib.linux_entries[id];
}

const struct private_slot_params *slot_call(const struct call *call)
{
    return function_of(call)->is_slot ? (const void *)call : NULL;
}

void add_call_name(struct line *line, const struct call *call)
{
    const struct private_slot *slot = slot_call(call) ? slot_call(call)->slot : NULL;

    if (slot && call->id == library_of(call)->first_id)
        line_add(line, "table_%08x_%u", __builtin_bswap32(*(const uint32_t *)slot->table), slot->index);
    else
        line_add(line, "%s", function_of(call)->name);
}

const char *enum_name(const struct enum_name *names, int value)
{
    while (names->name && names->value != value) names++;
    return names->name;
}
