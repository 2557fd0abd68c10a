/* Tells Wine about GPUs, in the registry keys that its display drivers write. */

#ifndef NVCUDA_TESTS_REGISTRY_H
#define NVCUDA_TESTS_REGISTRY_H

#include "graphics.h"

#define GPU_KEY "System\\CurrentControlSet\\Enum\\PCI\\VEN_FFFF&DEV_TEST"

static inline void set_gpu_property(unsigned int instance, const char *property, DWORD type,
                                    const void *value, DWORD size)
{
    char path[256];

    snprintf(path, sizeof(path), GPU_KEY "\\%08u\\Properties\\{%s}\\0002", instance, property);
    ok(!RegSetKeyValueA(HKEY_LOCAL_MACHINE, path, NULL, 0xffff0000 | type, value, size), "cannot write %s\n",
       path);
}

static inline void register_gpu(unsigned int instance, const CUuuid *uuid, uint64_t luid)
{
    set_gpu_property(instance, "233A9EF3-AFC4-4ABD-B564-C32F21F1535C", 0x0d, uuid, sizeof(*uuid));
    set_gpu_property(instance, "60B193CB-5276-4D0F-96FC-F173ABAD3EC6", 0x09, &luid, sizeof(luid));
}

static inline void register_cuda_gpu(unsigned int instance, CUdevice device, uint64_t luid)
{
    CUuuid uuid;

    CHECK(cuDeviceGetUuid(&uuid, device));
    register_gpu(instance, &uuid, luid);
}

static inline void unregister_gpus(void)
{
    RegDeleteTreeA(HKEY_LOCAL_MACHINE, GPU_KEY);
}

#endif
