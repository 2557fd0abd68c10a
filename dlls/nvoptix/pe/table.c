/* The one export. It fills a table whose order and addresses depend on the program's ABI version. */

#include <string.h>

#include "slots.h"

#define NEWEST_KNOWN_ABI 118
/* These slots are in the same place in every known version, so we assume the same of newer versions. */
#define COMMON_SLOTS (slot_optixModuleCreate + 1)
#define ABI_WITHOUT_SET_MODEL 44
#define FIRST_ERROR 7000
#define ERROR_COUNT 1000

#define DESCRIBE(name, args, since) {call_##name, args, since},
static const struct
{
    uint32_t call_id;
    uint8_t arg_count, since;
} known[] = {OPTIX_SLOTS(DESCRIBE)};

static api_status (*const wrappers[COMMON_SLOTS])(struct private_slot_params *params) = {
    [slot_optixGetErrorName] = describe_result,
    [slot_optixGetErrorString] = describe_result,
    [slot_optixDeviceContextCreate] = create_with_log,
    [slot_optixDeviceContextSetLogCallback] = set_log_callback,
    [slot_optixDeviceContextSetCacheLocation] = set_cache_location,
    [slot_optixDeviceContextGetCacheLocation] = get_cache_location,
};

/* Returns how many of the table's first slots it has named. */
static size_t name_slots(int abi, size_t table_count, enum optix_slot *names)
{
    size_t count = 0;

    for (enum optix_slot slot = 0; slot < ARRAY_SIZE(known); slot++)
        if (abi >= known[slot].since && (slot != slot_optixDenoiserSetModel || abi < ABI_WITHOUT_SET_MODEL))
            names[count++] = slot;
    return abi <= NEWEST_KNOWN_ABI && count == table_count ? count : COMMON_SLOTS;
}

static void *forwarder_for(void *native, enum optix_slot name)
{
    return add_forwarder(&(struct private_slot){.native = native,
                                                .wrapper = name < COMMON_SLOTS ? wrappers[name] : NULL,
                                                .call_id = known[name].call_id,
                                                .arg_count = known[name].arg_count,
                                                .returns_status = name > slot_optixGetErrorString});
}

/* Asks the library for its error names, which the trace and stats need and no header of ours lists. */
static void learn_error_names(void *get_name)
{
    static struct enum_name names[ERROR_COUNT + 2] = {{OPTIX_SUCCESS, "OPTIX_SUCCESS"}};
    static LONG is_done;
    struct private_slot_params params = {.call.id = call_optixGetErrorName, .function = get_name};
    size_t count = 1;

    if (InterlockedExchange(&is_done, TRUE)) return;
    for (params.args[0] = FIRST_ERROR; params.args[0] < FIRST_ERROR + ERROR_COUNT; params.args[0]++)
    {
        params.result = 0;
        forward(&params.call);
        if (params.result && !strncmp((const char *)params.result, "OPTIX_", strlen("OPTIX_")))
            names[count++] = (struct enum_name){(int)params.args[0], (const char *)params.result};
    }
    this_library.status_names = names;
}

OptixResult wrap_optixQueryFunctionTable(struct optixQueryFunctionTable_params *params)
{
    size_t count = params->size / sizeof(void *), named;
    enum optix_slot names[ARRAY_SIZE(known)];
    void **table = params->table;
    OptixResult result;

    /* The Linux library crashes on this. */
    if (IsBadWritePtr(table, params->size))
        return reject(&params->call, OPTIX_ERROR_INVALID_VALUE, "the table at %p cannot be written", table);
    if ((result = forward(&params->call))) return result;
    if (this_library.is_debugged) learn_error_names(table[slot_optixGetErrorName]);
    named = name_slots(params->abi, count, names);
    for (size_t i = 0; i < count; i++)
    {
        struct private_slot unknown = {
            .native = table[i], .index = i, .call_id = call_private_slot, .returns_status = true};

        if (table[i] && !(table[i] = i < named ? forwarder_for(table[i], names[i]) : add_forwarder(&unknown)))
            return reject(&params->call, OPTIX_ERROR_HOST_OUT_OF_MEMORY, "all forwarders are in use");
    }
    return OPTIX_SUCCESS;
}
