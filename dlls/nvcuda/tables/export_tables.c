/* cuGetExportTable: a permanent copy of each native table, with forwarders in place of its functions. */

#include <stdlib.h>
#include <string.h>

#include "tables.h"

#include "callbacks/callbacks.h"

#define MAX_TABLE_SIZE 0x10000

struct table
{
    struct table *next;
    CUuuid uuid;
    void *words[];
};

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct table *tables;

bool same_uuid(const CUuuid *a, const CUuuid *b)
{
    return !memcmp(a, b, sizeof(*a));
}

/* The value and key go to the driver as they are, so reading the storage is plain forwarding. */
static CUresult put_context_storage(struct private_slot_params *params)
{
    CUresult result = use_stub_with_worker(&params->args[3], NULL);

    return result ? result : forward(&params->call);
}

static CUresult visit_module_functions(struct private_slot_params *params)
{
    return call_with_callback(&params->call, &params->args[2]);
}

/* A Windows va_list is a row of words, as is a System V one that has used up its registers. */
static CUresult log_message(struct private_slot_params *params)
{
    struct
    {
        uint32_t integer_offset, real_offset;
        uint64_t words, registers;
    } list = {6 * 8, 6 * 8 + 8 * 16, params->args[3], 0};

    params->args[3] = (uintptr_t)&list;
    return forward(&params->call);
}

static const struct private_slot wrapped_slots[] = {
    {NULL, put_context_storage, TABLE_CONTEXT_STORAGE, STORAGE_PUT},
    {NULL, visit_module_functions, TABLE_MODULES, MODULES_VISIT_FUNCTIONS},
    {NULL, answer_handshake, TABLE_HANDSHAKE, HANDSHAKE_ANSWER},
    {NULL, log_message, TABLE_LOG, LOG_MESSAGE},
};

static bool is_code(const void *address)
{
    struct find_code_params params = {.address = address};

    return !unix_call(unix_find_code, &params) && params.is_code;
}

/* Most tables start with their size. The others are a row of functions. */
static size_t count_words(void *const *native)
{
    size_t count = 0;

    if ((uintptr_t)native[0] <= MAX_TABLE_SIZE) return max(((uintptr_t)native[0] + 7) / sizeof(*native), 1);
    while (count < MAX_TABLE_SIZE / sizeof(*native) && is_code(native[count])) count++;
    return count + 1;
}

static void *forwarder_for(const CUuuid *uuid, unsigned int index, void *native)
{
    struct private_slot slot = {native, NULL, *uuid, index};

    for (size_t i = 0; i < ARRAY_SIZE(wrapped_slots); i++)
        if (wrapped_slots[i].index == index && same_uuid(&wrapped_slots[i].table, uuid))
            slot.wrapper = wrapped_slots[i].wrapper;
    return add_forwarder(slot);
}

static struct table *find_or_copy(const CUuuid *uuid, void *const *native)
{
    struct table *table;
    size_t count;

    for (table = tables; table; table = table->next)
        if (same_uuid(&table->uuid, uuid)) return table;

    count = count_words(native);
    if (!(table = malloc(sizeof(*table) + count * sizeof(*native)))) return NULL;
    for (unsigned int i = 0; i < count; i++)
    {
        if (!is_code(native[i]))
            table->words[i] = native[i];
        else if (!(table->words[i] = forwarder_for(uuid, i, native[i])))
        {
            free(table);
            return NULL;
        }
    }
    table->uuid = *uuid;
    table->next = tables;
    return tables = table;
}

CUresult get_export_table(const void **table, const CUuuid *uuid)
{
    const void *native = NULL;
    struct table *copy;
    CUresult result;

    if (same_uuid(uuid, &(CUuuid)TABLE_THREAD_EXIT))
        *table = &thread_exit_table;
    else if (same_uuid(uuid, &(CUuuid)TABLE_HYBRID_RUNTIME))
        *table = &hybrid_runtime_table;
    else if ((result = driver_cuGetExportTable(&native, uuid)) || !native)
    {
        *table = NULL;
        return result;
    }
    else
    {
        EnterCriticalSection(&lock);
        copy = find_or_copy(uuid, native);
        LeaveCriticalSection(&lock);
        *table = copy ? copy->words : NULL;
        if (!copy) ERR("no room for another private table");
    }
    return *table ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult wrap_cuGetExportTable(struct cuGetExportTable_params *params)
{
    if (!params->ppExportTable || !IS_READABLE(params->pExportTableId)) return forward(&params->call);
    return get_export_table(params->ppExportTable, params->pExportTableId);
}
