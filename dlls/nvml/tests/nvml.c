/* NVML on both systems. Nothing here changes a setting of the GPU. */

#include <limits.h>
#include <string.h>

#include "wine/test.h"

#include "late_binding.h"
#include "nvcuda/nvml_api.h"
#include "observe.h"

#define MAX_PROCESSES 256
#define EXPECT(expected, call) expect(__LINE__, expected, call)
#define CHECK(call) EXPECT(NVML_SUCCESS, call)
/* Keys that start with "own" differ between machines, and so are in no recording. */
#define OBSERVE(key, call) observe("%s = %d", key, call)

static nvmlDevice_t device;

static void expect(int line, nvmlReturn_t expected, nvmlReturn_t returned)
{
    ok(returned == expected, "line %d: got %d, expected %d\n", line, returned, expected);
}

static void start(void)
{
    CHECK(nvmlInit_v2());
    CHECK(nvmlDeviceGetHandleByIndex_v2(0, &device));
}

START_TEST(nvml_device)
{
    nvmlMemory_t memory = {0};
    char text[96] = "";
    unsigned int count;

    OBSERVE("before the start", nvmlDeviceGetCount_v2(&count));
    observe("an error's text = %s", nvmlErrorString(NVML_ERROR_INVALID_ARGUMENT));
    start();
    CHECK(nvmlSystemGetDriverVersion(text, sizeof(text)));
    observe("own driver = %s", text);
    OBSERVE("a short buffer", nvmlSystemGetDriverVersion(text, 2));
    OBSERVE("no such device", nvmlDeviceGetHandleByIndex_v2(1000, &(nvmlDevice_t){0}));
    CHECK(nvmlDeviceGetMemoryInfo(device, &memory));
    ok(memory.total > UINT_MAX, "the GPU has %llu bytes\n", memory.total);
    observe("own memory = %llu", memory.total);
    CHECK(nvmlGetBlacklistDeviceCount(&count));
    observe("own excluded devices = %u", count);
    CHECK(nvmlShutdown());
    OBSERVE("after the end", nvmlDeviceGetCount_v2(&count));
}

START_TEST(nvml_longs)
{
    nvmlFieldValue_t fields[] = {{.fieldId = NVML_FI_DEV_ECC_CURRENT}, {.fieldId = UINT_MAX}};
    unsigned long mask[3 * sizeof(uint64_t) / sizeof(long)];
    uint64_t words[3];

    start();
    memset(mask, 0xaa, sizeof(mask));
    CHECK(nvmlDeviceGetCpuAffinity(device, 2 * sizeof(*words) / sizeof(*mask), mask));
    memcpy(words, mask, sizeof(words));
    ok(words[0] | words[1], "no processor is near the GPU\n");
    ok(words[2] == 0xaaaaaaaaaaaaaaaa, "the mask ran past its end\n");
    observe("own processors = %llx %llx", (unsigned long long)words[1], (unsigned long long)words[0]);
    OBSERVE("no mask", nvmlDeviceGetCpuAffinity(device, 1, NULL));
    OBSERVE("an empty mask", nvmlDeviceGetCpuAffinity(device, 0, mask));

    CHECK(nvmlDeviceGetFieldValues(device, 2, fields));
    observe("own field = %d, type %d, %u", fields->nvmlReturn, fields->valueType, fields->value.uiVal);
    ok(fields[1].nvmlReturn, "an unknown field has a value\n");
    OBSERVE("no fields", nvmlDeviceGetFieldValues(device, 1, NULL));
}

#define CHECK_OWN_ID(list, count)                                                                            \
    do                                                                                                       \
    {                                                                                                        \
        unsigned int found = 0;                                                                              \
        for (unsigned int i = 0; i < (count); i++) found += (list)[i].pid == current_process();              \
        ok(found == 1, "this process is %u times in %s\n", found, #list);                                    \
    } while (0)

START_TEST(nvml_processes)
{
    static nvmlProcessInfo_v1_t oldest[MAX_PROCESSES];
    static nvmlProcessInfo_t newest[MAX_PROCESSES];
    static nvmlProcessDetail_v1_t details[MAX_PROCESSES];
    nvmlProcessDetailList_t list = {nvmlProcessDetailList_v1, 0, MAX_PROCESSES, details};
    unsigned int count = 0;
    char name[4096] = "";

    start();
    start_late();
    OBSERVE("no room", nvmlDeviceGetComputeRunningProcesses_v3(device, &count, NULL));
    OBSERVE("no count", nvmlDeviceGetComputeRunningProcesses_v3(device, NULL, newest));
    count = MAX_PROCESSES;
    CHECK(nvmlDeviceGetComputeRunningProcesses_v3(device, &count, newest));
    CHECK_OWN_ID(newest, count);
    count = MAX_PROCESSES;
    CHECK(nvmlDeviceGetComputeRunningProcesses(device, &count, oldest));
    CHECK_OWN_ID(oldest, count);
    CHECK(nvmlDeviceGetRunningProcessDetailList(device, &list));
    CHECK_OWN_ID(details, list.numProcArrayEntries);
    OBSERVE("no list", nvmlDeviceGetRunningProcessDetailList(device, NULL));

    CHECK(nvmlSystemGetProcessName(current_process(), name, sizeof(name)));
    ok(strstr(name, "nvml_test"), "this process is called %s\n", name);
}

/* The table that nvidia-smi asks for starts with its size. */
START_TEST(nvml_table)
{
    static const unsigned char known[16] = "\xc4\xfe\x3e\x6c\xc9\x8f\x6c\x4e\xa3\x27\xee\x69\x6e\x12\xf7\xc4",
                               unknown[16];
    const void *table = NULL, *again = NULL;

    start();
    OBSERVE("an unknown table", nvmlInternalGetExportTable(&table, unknown));
    CHECK(nvmlInternalGetExportTable(&table, known));
    CHECK(nvmlInternalGetExportTable(&again, known));
    ok(table && table == again, "got %p, then %p\n", table, again);
    if (table) observe("own size = %zu", *(const size_t *)table);
}

START_TEST(nvml_driver_model)
{
    nvmlDriverModel_t current = NVML_DRIVER_WDM, pending = NVML_DRIVER_WDM;

    start();
#ifdef _WIN32
    CHECK(nvmlDeviceGetDriverModel(device, &current, NULL));
    CHECK(nvmlDeviceGetDriverModel_v2(device, NULL, &pending));
    ok(current == NVML_DRIVER_WDDM && pending == NVML_DRIVER_WDDM, "got %d and %d\n", current, pending);
    EXPECT(NVML_ERROR_INVALID_ARGUMENT, nvmlDeviceGetDriverModel_v2(device, NULL, NULL));
    EXPECT(NVML_ERROR_INVALID_ARGUMENT, nvmlDeviceGetDriverModel_v2(NULL, &current, &pending));
    /* The DLL answers these calls itself. */
    CHECK(nvmlDeviceSetDriverModel(device, NVML_DRIVER_WDDM, 0));
    EXPECT(NVML_ERROR_NOT_SUPPORTED, nvmlDeviceSetDriverModel(device, NVML_DRIVER_WDM, 0));
#else
    EXPECT(NVML_ERROR_NOT_SUPPORTED, nvmlDeviceGetDriverModel_v2(device, &current, &pending));
#endif
    CHECK(nvmlShutdown());
    EXPECT(NVML_ERROR_UNINITIALIZED, nvmlDeviceGetDriverModel_v2(device, &current, &pending));
}

#define LIST(name)                                                                                           \
    {                                                                                                        \
#name, func_##name                                                                                   \
    }
const struct test winetest_testlist[] = {LIST(nvml_device),    LIST(nvml_driver_model), LIST(nvml_longs),
                                         LIST(nvml_processes), LIST(nvml_table),        {NULL, NULL}};
