/* Windows scenarios for nvml.dll. It is loaded as dxvk-nvapi loads it, by name, unless a path is given. */

#include "scenarios.h"

#include "../mocks/cuda/misbehaviour.h"
#include "nvcuda/nvml_api.h"

#define NVML(name) ((__typeof__(name) *)library_symbol(dll, #name))
#define ROOM 16

static HMODULE dll;
static nvmlDevice_t device;

static void start_nvml(const char *name)
{
    dll = open_library(name);
    printf("start = %d\n", NVML(nvmlInit_v2)());
    NVML(nvmlDeviceGetHandleByIndex_v2)(0, &device);
}

START_TEST(load)
{
    printf("loaded = %d\n", !!LoadLibraryA("nvml.dll"));
}

/* start NAME... */
START_TEST(start)
{
    for (char **name = child_arguments(); *name; name++)
    {
        unsigned int count = 0;

        start_nvml(*name);
        printf("text = %s\n", NVML(nvmlErrorString)(NVML_ERROR_LIBRARY_NOT_FOUND));
        printf("counting = %d\n", NVML(nvmlDeviceGetCount_v2)(&count));
        printf("count from %s = %u\n", *name, count);
        NVML(nvmlShutdown)();
        FreeLibrary(dll);
    }
}

START_TEST(longs)
{
    nvmlFieldValue_t fields[] = {{.scopeId = 31}, {.scopeId = 32}};
    unsigned long words[6];
    unsigned long long time;
    nvmlSample_t samples[2];
    nvmlValueType_t type;

    start_nvml("nvml.dll");
    for (unsigned int size = 1; size <= 5; size += 2)
    {
        memset(words, 0xaa, sizeof(words));
        NVML(nvmlDeviceGetCpuAffinity)(device, size, words);
        printf("mask of %u =", size);
        for (unsigned int i = 0; i <= size; i++) printf(" %lx", words[i]);
        printf("\n");
    }
    NVML(nvmlDeviceGetLastBBXFlushTime)(device, &time, words);
    printf("flush = %llx %lu %lx\n", time, words[0], words[1]);
    NVML(nvmlDeviceGetFieldValues)(device, 2, fields);
    printf("small field = %d %lx\n", fields[0].valueType, fields[0].value.ulVal);
    printf("large field = %d %llx\n", fields[1].valueType, fields[1].value.ullVal);
    for (int shift = 31; shift <= 32; shift++)
    {
        NVML(nvmlDeviceGetSamples)(device, 0, 1ull << shift, &type, &(unsigned int){2}, samples);
        printf("samples up to bit %d = %d\n", shift, type);
    }
}

START_TEST(processes)
{
    nvmlEncoderSessionInfo_t sessions[ROOM] = {0};
    nvmlProcessUtilizationInfo_v1_t uses[ROOM] = {0};
    nvmlProcessesUtilizationInfo_t use = {nvmlProcessesUtilizationInfo_v1, ROOM, 0, uses};
    nvmlAccountingStats_v2_t stats = {.pid = current_process()};
    unsigned int ids[ROOM] = {0}, count = ROOM;
    char name[MAX_PATH];

    start_nvml("nvml.dll");
    NVML(nvmlDeviceGetAccountingPids)(device, &count, ids);
    NVML(nvmlDeviceGetEncoderSessions)(device, &(unsigned int){ROOM}, sessions);
    NVML(nvmlDeviceGetProcessesUtilizationInfo)(device, &use);
    printf("own id = %u\n", current_process());
    for (unsigned int i = 0; i < count; i++)
    {
        ok(sessions[i].pid == ids[i] && uses[i].pid == ids[i], "the lists differ at %u\n", i);
        printf("id %u = %u\n", i, ids[i]);
        printf("name %u = %s\n", i,
               NVML(nvmlSystemGetProcessName)(ids[i], name, sizeof(name)) ? "none" : name);
    }
    ok(!NVML(nvmlDeviceGetAccountingStats_v2)(device, &stats) && stats.pid == current_process(),
       "no stats\n");
}

/* Prints its id, and waits for the end of its input. */
START_TEST(idle)
{
    printf("%u\n", current_process());
    fflush(stdout);
    getchar();
}

START_TEST(table)
{
    nvmlReturn_t (*const *table)(unsigned int *) = NULL;
    unsigned int count = 0;

    start_nvml("nvml.dll");
    if (!NVML(nvmlInternalGetExportTable)((const void **)&table, (unsigned char[16]){0xc4, 1, 2, 3}))
        table[1](&count);
    printf("count = %u\n", count);
}

static atomic_int stage;

static void keep_lock(UNUSED void *data)
{
    cuCtxSetLimit((CUlimit)KEEP_LOCK, (size_t)&stage);
}

static void wait_at_lock(UNUSED void *data)
{
    char name[64];

    printf("abandoned = %d\n", cuDeviceGetName(name, sizeof(name), 0));
}

/* A CUDA call waits for a lock meanwhile, as it may behind a long copy. */
START_TEST(fault)
{
    unsigned int count;

    if (!start_cuda()) return;
    start_nvml("nvml.dll");
    start_thread(keep_lock, NULL);
    wait_for(&stage, 1);
    start_thread(wait_at_lock, NULL);
    Sleep(200); /* time for it to reach the lock */
    printf("result = %d\n", NVML(nvmlDeviceGetCount_v2)(WILD));
    printf("later = %d\n", NVML(nvmlDeviceGetCount_v2)(&count));
    printf("CUDA = %d\n", cuDriverGetVersion(&(int){0}));
    Sleep(4000); /* longer than a call behind a fault may wait */
    printf("done\n");
    fflush(stdout);
    Sleep(INFINITE);
}

const struct test winetest_testlist[] = {LIST(load), LIST(start), LIST(longs), LIST(processes),
                                         LIST(idle), LIST(table), LIST(fault), {NULL, NULL}};
