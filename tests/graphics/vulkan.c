/* Our LUID against Vulkan's. Two structs and three functions are not worth the Vulkan headers. */

#include "graphics.h"

struct chained
{
    int type;
    void *next;
};

struct device_ids
{
    struct chained head;
    CUuuid device_uuid, driver_uuid;
    uint64_t luid;
    uint32_t node_mask, luid_is_valid;
};

enum
{
    TYPE_APPLICATION_INFO = 0,
    TYPE_INSTANCE_CREATE_INFO = 1,
    TYPE_PROPERTIES_2 = 1000059001,
    TYPE_ID_PROPERTIES = 1000071004,
    VULKAN_1_1 = 1 << 22 | 1 << 12,
};

static struct device_ids first_vulkan_gpu(HMODULE vulkan)
{
    int (*create)(const void *, const void *, void **) = (void *)GetProcAddress(vulkan, "vkCreateInstance");
    int (*enumerate)(void *, uint32_t *, void **) =
        (void *)GetProcAddress(vulkan, "vkEnumeratePhysicalDevices");
    void (*get_properties)(void *, void *) = (void *)GetProcAddress(vulkan, "vkGetPhysicalDeviceProperties2");
    struct
    {
        struct chained head;
        uint32_t names_and_versions[7], api_version;
    } application = {{TYPE_APPLICATION_INFO, NULL}, {0}, VULKAN_1_1};
    struct
    {
        struct chained head;
        uint64_t flags;
        void *application;
        uint64_t rest[4];
    } info = {{TYPE_INSTANCE_CREATE_INFO, NULL}, 0, &application, {0}};
    struct device_ids ids = {.head.type = TYPE_ID_PROPERTIES};
    struct
    {
        struct chained head;
        char rest[1024];
    } properties = {{TYPE_PROPERTIES_2, &ids}, ""};
    void *instance = NULL, *gpu = NULL;

    if (create && !create(&info, NULL, &instance) && enumerate(instance, &(uint32_t){1}, &gpu) >= 0 && gpu)
        get_properties(gpu, &properties);
    return ids;
}

START_TEST(vulkan)
{
    struct device_ids ids;
    char hex[33];
    CUuuid uuid;

    create_window(); /* Wine lists its GPUs when the desktop starts */
    ids = first_vulkan_gpu(LoadLibraryA("vulkan-1.dll"));
    if (!ids.luid_is_valid)
    {
        skip("the LUID: this Wine gives its Vulkan device none\n");
        return;
    }
    for (size_t i = 0; i < sizeof(uuid); i++) sprintf(hex + 2 * i, "%02x", (uint8_t)ids.device_uuid.bytes[i]);
    set_variable("CUDA_MOCK_DRIVER_UUID", hex);
    if (!start_cuda()) return;
    CHECK(cuDeviceGetUuid(&uuid, 0));
    if (memcmp(&uuid, &ids.device_uuid, sizeof(uuid)) != 0)
        skip("the LUID: Vulkan's first device is not CUDA's\n");
    else
        ok(cuda_luid(0) == ids.luid, "our LUID is %llx, and Vulkan's %llx\n", cuda_luid(0), ids.luid);
}
