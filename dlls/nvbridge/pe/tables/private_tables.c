/* Undocumented tables: a permanent copy of each, with forwarders in place of its functions. */

#include <stdlib.h>
#include <string.h>

#include "tables.h"

#define MAX_TABLE_SIZE 0x10000

struct table
{
    struct table *next;
    GUID uuid;
    void *words[];
};

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct table *tables;

bool is_code(const void *address)
{
    struct find_code_params params = {.address = address};

    return !unix_call(unix_find_code, &params) && params.is_code;
}

/* Most tables start with their size in bytes. The others end at the first word that is not code. */
static size_t count_words(void *const *native)
{
    size_t count = 0;

    if ((uintptr_t)native[0] <= MAX_TABLE_SIZE) return max(((uintptr_t)native[0] + 7) / sizeof(*native), 1);
    while (count < MAX_TABLE_SIZE / sizeof(*native) && is_code(native[count])) count++;
    return count + 1;
}

static struct table *find_or_copy(const struct library *library, void *const *native, const void *uuid,
                                  slot_adjuster adjust)
{
    struct table *table;
    size_t count;

    for (table = tables; table; table = table->next)
        if (!memcmp(&table->uuid, uuid, sizeof(table->uuid))) return table;

    count = count_words(native);
    if (!(table = malloc(sizeof(*table) + count * sizeof(*native)))) return NULL;
    for (unsigned int i = 0; i < count; i++)
    {
        struct private_slot slot = {.native = native[i], .index = i, .call_id = library->first_id};

        memcpy(slot.table, uuid, sizeof(slot.table));
        if (!is_code(native[i]))
            table->words[i] = native[i];
        else if (!(adjust && (table->words[i] = adjust(&slot))) && !(table->words[i] = add_forwarder(&slot)))
        {
            free(table);
            return NULL;
        }
    }
    memcpy(&table->uuid, uuid, sizeof(table->uuid));
    table->next = tables;
    return tables = table;
}

api_status copy_private_table(const struct library *library, const void **table, const void *uuid,
                              slot_adjuster adjust)
{
    struct table *copy;

    if (!*table) return 0;
    EnterCriticalSection(&lock);
    copy = find_or_copy(library, *table, uuid, adjust);
    LeaveCriticalSection(&lock);
    *table = copy ? copy->words : NULL;
    if (!copy) ERR("cannot copy a private table: out of memory, or all forwarders are in use");
    return copy ? 0 : library->errors.no_memory;
}
