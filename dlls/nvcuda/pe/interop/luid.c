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

/* The result of looking for one CUDA device among Wine's display adapters. */
struct search
{
    CUuuid uuid;
    LUID luid, unidentified_luid;
    bool is_found;
    /* Other adapters with and without a UUID. Only NVIDIA's count, and those of an unknown vendor. */
    int identified, unidentified;
};

static void check_adapter(HKEY adapter, bool may_be_nvidias, struct search *search)
{
    CUuuid uuid = {0};
    LUID luid;

    if (!read_property(adapter, luid_property, &luid, sizeof(luid))) return;
    if (!read_property(adapter, uuid_property, &uuid, sizeof(uuid)) ||
        !memcmp(&uuid, &(CUuuid){0}, sizeof(uuid)))
    {
        search->unidentified += may_be_nvidias;
        if (may_be_nvidias) search->unidentified_luid = luid;
    }
    else if (!search->is_found && !memcmp(&uuid, &search->uuid, sizeof(uuid)))
    {
        search->is_found = true;
        search->luid = luid;
    }
    else
        search->identified += may_be_nvidias;
}

static bool next_child(HKEY parent, DWORD *index, WCHAR *name, HKEY *child)
{
    while (!RegEnumKeyExW(parent, (*index)++, name, &(DWORD){MAX_PATH}, NULL, NULL, NULL, NULL))
        if (!RegOpenKeyExW(parent, name, 0, KEY_READ, child)) return true;
    return false;
}

static struct search search_adapters(CUdevice device)
{
    struct search search = {0};
    HKEY bus, model, adapter;
    WCHAR name[MAX_PATH];

    if (driver_cuDeviceGetUuid(&search.uuid, device) ||
        RegOpenKeyExW(HKEY_LOCAL_MACHINE, L"System\\CurrentControlSet\\Enum\\PCI", 0, KEY_READ, &bus))
        return search;
    for (DWORD i = 0; next_child(bus, &i, name, &model); RegCloseKey(model))
    {
        bool may_be_nvidias = !_wcsnicmp(name, L"VEN_10DE", 8) || !_wcsnicmp(name, L"VEN_0000", 8);

        for (DWORD j = 0; next_child(model, &j, name, &adapter); RegCloseKey(adapter))
            check_adapter(adapter, may_be_nvidias, &search);
    }
    RegCloseKey(bus);
    return search;
}

bool find_adapter_luid(CUdevice device, LUID *luid)
{
    struct search search = search_adapters(device);

    if (search.is_found) *luid = search.luid;
    return search.is_found;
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
    struct search search;
    CUresult result;
    LUID luid;
    int count;

    if ((result = derive_luid(params->dev, &luid))) return result;
    if (!params->luid || !params->deviceNodeMask) return CUDA_ERROR_INVALID_VALUE;
    search = search_adapters(params->dev);
    if (search.is_found)
        luid = search.luid;
    else if (search.unidentified == 1 && !search.identified && !driver_cuDeviceGetCount(&count) && count == 1)
        luid = search.unidentified_luid;
    memcpy(params->luid, &luid, sizeof(luid));
    *params->deviceNodeMask = 1;
    return CUDA_SUCCESS;
}
