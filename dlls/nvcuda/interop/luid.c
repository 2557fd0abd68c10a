/* cuDeviceGetLuid. Linux has no LUIDs, and NVIDIA's Windows runtime does not start without one. */

#include <string.h>

#include "interop.h"

/* Wine keeps these device properties for each GPU, and DXGI and Vulkan read the same ones. */
static const WCHAR uuid_property[] = L"Properties\\{233A9EF3-AFC4-4ABD-B564-C32F21F1535C}\\0002";
static const WCHAR luid_property[] = L"Properties\\{60B193CB-5276-4D0F-96FC-F173ABAD3EC6}\\0002";

static bool read_property(HKEY device, const WCHAR *property, void *value, DWORD size)
{
    DWORD stored = size;
    LSTATUS error;
    HKEY key;

    /* RegGetValueW() rejects the types of device properties. */
    if (RegOpenKeyExW(device, property, 0, KEY_READ, &key)) return false;
    error = RegQueryValueExW(key, NULL, NULL, NULL, value, &stored);
    RegCloseKey(key);
    return !error && stored == size;
}

static bool search(HKEY parent, const WCHAR *name, int levels_below, const CUuuid *uuid, LUID *luid)
{
    WCHAR child[MAX_PATH];
    bool found = false;
    CUuuid stored;
    HKEY key;

    if (RegOpenKeyExW(parent, name, 0, KEY_READ, &key)) return false;
    if (!levels_below)
        found = read_property(key, uuid_property, &stored, sizeof(stored)) &&
                !memcmp(&stored, uuid, sizeof(stored)) &&
                read_property(key, luid_property, luid, sizeof(*luid));
    for (DWORD i = 0;
         levels_below && !found && !RegEnumKeyExW(key, i, child, &(DWORD){MAX_PATH}, NULL, NULL, NULL, NULL);
         i++)
        found = search(key, child, levels_below - 1, uuid, luid);
    RegCloseKey(key);
    return found;
}

bool find_adapter_luid(CUdevice device, LUID *luid)
{
    CUuuid uuid;

    return !driver_cuDeviceGetUuid(&uuid, device) &&
           search(HKEY_LOCAL_MACHINE, L"System\\CurrentControlSet\\Enum\\PCI", 2, &uuid, luid);
}

static CUresult derive_luid(CUdevice device, LUID *luid)
{
    uint32_t words[4];
    CUresult result;
    CUuuid uuid;

    /* The newer form tells apart the MIG instances of one GPU. */
    result = native_function(call_cuDeviceGetUuid_v2) ? driver_cuDeviceGetUuid_v2(&uuid, device)
                                                      : driver_cuDeviceGetUuid(&uuid, device);
    if (result) return result;
    memcpy(words, &uuid, sizeof(words));
    luid->LowPart = words[0] ^ words[2];
    luid->HighPart = (LONG)((words[1] ^ words[3]) | 0x40000000); /* Wine's own count up from zero */
    return CUDA_SUCCESS;
}

CUresult wrap_cuDeviceGetLuid(struct cuDeviceGetLuid_params *params)
{
    CUresult result;
    LUID luid;

    if ((result = derive_luid(params->dev, &luid))) return result;
    if (!params->luid || !params->deviceNodeMask) return CUDA_ERROR_INVALID_VALUE;
    find_adapter_luid(params->dev, &luid);
    memcpy(params->luid, &luid, sizeof(luid));
    *params->deviceNodeMask = 1;
    return CUDA_SUCCESS;
}
