/* A libnvidia-ml.so.1 with one GPU, which has 100 processors near it. Its processes are this one, and those
 * whose Linux ids TEST_DRIVER_PROCESSES lists. With TEST_DRIVER_HOST_IDS it ignores PID namespaces, as older
 * drivers do, if /proc is the host's. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "nvcuda/nvml_api.h"

#define UNUSED __attribute__((unused))
#define GPU ((nvmlDevice_t)&starts)
#define PROCESSORS 100
#define MAX_PROCESSES 16
#define REQUIRE(condition)                                                                                   \
    do                                                                                                       \
    {                                                                                                        \
        if (!starts) return NVML_ERROR_UNINITIALIZED;                                                        \
        if (!(condition)) return NVML_ERROR_INVALID_ARGUMENT;                                                \
    } while (0)

static _Atomic int starts;

nvmlReturn_t not_modelled(UNUSED const char *name)
{
    return starts ? NVML_ERROR_NOT_SUPPORTED : NVML_ERROR_UNINITIALIZED;
}

nvmlReturn_t nvmlInitWithFlags(UNUSED unsigned int flags)
{
    if (getenv("TEST_DRIVER_NO_NVML")) return NVML_ERROR_DRIVER_NOT_LOADED;
    starts++;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlInit_v2(void)
{
    return nvmlInitWithFlags(0);
}

nvmlReturn_t nvmlShutdown(void)
{
    REQUIRE(starts--);
    return NVML_SUCCESS;
}

const char *nvmlErrorString(nvmlReturn_t result)
{
    if (result == NVML_ERROR_DRIVER_NOT_LOADED) return "Driver Not Loaded";
    return result == NVML_ERROR_INVALID_ARGUMENT ? "Invalid Argument" : "Unknown Error";
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *version, unsigned int length)
{
    REQUIRE(version);
    return snprintf(version, length, "580.0.1") < (int)length ? NVML_SUCCESS : NVML_ERROR_INSUFFICIENT_SIZE;
}

static nvmlReturn_t answer(unsigned int *place, unsigned int value)
{
    REQUIRE(place);
    *place = value;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned int *count)
{
    return answer(count, 1);
}

nvmlReturn_t nvmlGetBlacklistDeviceCount(unsigned int *count)
{
    return answer(count, 0);
}

nvmlReturn_t nvmlDeviceIsMigDeviceHandle(nvmlDevice_t device, unsigned int *is_mig)
{
    REQUIRE(device == GPU);
    return answer(is_mig, 0);
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned int index, nvmlDevice_t *device)
{
    REQUIRE(!index && device);
    *device = GPU;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory)
{
    REQUIRE(device == GPU && memory);
    *memory = (nvmlMemory_t){80ull << 30, 80ull << 30, 0};
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCpuAffinity(nvmlDevice_t device, unsigned int size, unsigned long *set)
{
    REQUIRE(device == GPU && size && set);
    memset(set, 0, size * sizeof(*set));
    for (unsigned int i = 0; i < PROCESSORS && i / 64 < size; i++) set[i / 64] |= 1ul << i % 64;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetLastBBXFlushTime(nvmlDevice_t device, unsigned long long *time,
                                           unsigned long *duration)
{
    REQUIRE(device == GPU && time && duration);
    *time = 1ull << 50;
    *duration = 1234;
    return NVML_SUCCESS;
}

/* A field's value is 1, shifted by its scope. */
nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t *values)
{
    REQUIRE(device == GPU && values);
    for (nvmlFieldValue_t *field = values; field < values + count; field++)
    {
        field->nvmlReturn = field->fieldId < NVML_FI_MAX ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
        field->valueType = NVML_VALUE_TYPE_UNSIGNED_LONG;
        field->value.ulVal = 1ul << field->scopeId % 64;
    }
    return NVML_SUCCESS;
}

/* Two samples: 1, and the time that was given. */
nvmlReturn_t nvmlDeviceGetSamples(nvmlDevice_t device, UNUSED nvmlSamplingType_t kind,
                                  unsigned long long time, nvmlValueType_t *type, unsigned int *count,
                                  nvmlSample_t *samples)
{
    REQUIRE(device == GPU && type && count && (!samples || *count >= 2));
    *type = NVML_VALUE_TYPE_UNSIGNED_LONG;
    for (int i = 0; samples && i < 2; i++) samples[i].sampleValue.ulVal = i ? time : 1;
    return answer(count, 2);
}

static unsigned int own_id(void)
{
    char number[16] = "";

    if (!getenv("TEST_DRIVER_HOST_IDS") || readlink("/proc/self", number, sizeof(number) - 1) < 0)
        return getpid();
    return strtoul(number, NULL, 10);
}

/* The stride is that of structs which start with the id. */
static nvmlReturn_t list_processes(nvmlDevice_t device, unsigned int *count, void *list, size_t stride)
{
    unsigned int ids[MAX_PROCESSES] = {own_id()}, found = 1, room;
    char *rest = getenv("TEST_DRIVER_PROCESSES");

    REQUIRE(device == GPU && count);
    while (rest && found < MAX_PROCESSES && (ids[found] = strtoul(rest, &rest, 10))) found++;
    room = *count;
    *count = found;
    if (room < found) return NVML_ERROR_INSUFFICIENT_SIZE;
    REQUIRE(list);
    for (size_t i = 0; i < found; i++) memcpy((char *)list + i * stride, ids + i, sizeof(*ids));
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t device, unsigned int *count,
                                                  nvmlProcessInfo_v1_t *list)
{
    return list_processes(device, count, list, sizeof(*list));
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned int *count,
                                                     nvmlProcessInfo_t *list)
{
    return list_processes(device, count, list, sizeof(*list));
}

nvmlReturn_t nvmlDeviceGetAccountingPids(nvmlDevice_t device, unsigned int *count, unsigned int *list)
{
    return list_processes(device, count, list, sizeof(*list));
}

nvmlReturn_t nvmlDeviceGetEncoderSessions(nvmlDevice_t device, unsigned int *count,
                                          nvmlEncoderSessionInfo_t *list)
{
    return list_processes(device, count, list ? &list->pid : NULL, sizeof(*list));
}

nvmlReturn_t nvmlDeviceGetRunningProcessDetailList(nvmlDevice_t device, nvmlProcessDetailList_t *list)
{
    REQUIRE(list);
    return list_processes(device, &list->numProcArrayEntries, list->procArray, sizeof(*list->procArray));
}

nvmlReturn_t nvmlDeviceGetProcessesUtilizationInfo(nvmlDevice_t device, nvmlProcessesUtilizationInfo_t *list)
{
    REQUIRE(list && list->procUtilArray);
    return list_processes(device, &list->processSamplesCount, &list->procUtilArray->pid,
                          sizeof(*list->procUtilArray));
}

nvmlReturn_t nvmlDeviceGetAccountingStats_v2(nvmlDevice_t device, nvmlAccountingStats_v2_t *stats)
{
    REQUIRE(device == GPU && stats);
    return stats->pid == own_id() ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlSystemGetProcessName(unsigned int pid, char *name, unsigned int length)
{
    char path[32];
    FILE *file;

    REQUIRE(name && length);
    snprintf(path, sizeof(path), "/proc/%u/cmdline", pid);
    if (!(file = fopen(path, "re"))) return NVML_ERROR_NOT_FOUND;
    name[fread(name, 1, length - 1, file)] = 0;
    fclose(file);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlInternalGetExportTable(const void **table, const unsigned char *uuid)
{
    static const void *const words[] = {(void *)(2 * sizeof(void *)), nvmlDeviceGetCount_v2};

    REQUIRE(table && uuid && *uuid == 0xc4);
    *table = words;
    return NVML_SUCCESS;
}
