/* The table of a library whose headers declare one: our functions take the place of the native ones. */

#include "tables.h"

api_status forward_for_table(struct call *call)
{
    const struct library *library = library_of(call);
    void **table = (void **)get_argument(call, ARG_TABLE);
    api_status status = forward_call(call);

    for (size_t i = 0; !status && table && i < library->number_count; i++)
    {
        const struct function_info *function = library->by_number[i];

        if (!function || !table[i] || table[i] == function->address) continue;
        unixlib.driver_functions[library->first_id + (function - library->functions)] = table[i];
        table[i] = function->address;
    }
    return status;
}
