/* Function tables that a header declares: our functions replace the native ones. */

#include <string.h>

#include "tables.h"

static void *replacement(const struct library *library, uint32_t index, void *native)
{
    const struct function_info *function = index < library->number_count ? library->by_number[index] : NULL;

    if (function)
    {
        unixlib.driver_functions[library->first_id + (function - library->functions)] = native;
        return function->address;
    }
    /* A function that is newer than the headers has taken a reserved word. */
    if (!is_code(native)) return native;
    return add_forwarder(
        &(struct private_slot){.native = native, .index = index, .call_id = library->first_id});
}

api_status forward_for_table(struct call *call)
{
    size_t count = find_param(call, ARG_TABLE)->stride / sizeof(void *);
    void **table = (void **)get_argument(call, ARG_TABLE), *before[count];
    api_status status;

    if (!table || IsBadWritePtr(table, sizeof(before))) return forward_call(call);
    memcpy(before, table, sizeof(before));
    status = forward_call(call);
    /* An older library leaves the later words as they were, which may be anything. */
    for (uint32_t i = 0; !status && i < count; i++)
        if (table[i] && table[i] != before[i]) table[i] = replacement(library_of(call), i, table[i]);
    return status;
}
