/* Shares Vulkan's memory and semaphores. The process's exit frees them. */

#include "sharing.h"

#include "nvcuda/pe/external/vulkan.h"

#define NEEDS_DRIVER "that takes NVIDIA's Vulkan driver"

static HANDLE share_memory(struct vulkan *vulkan, void *gpu)
{
    struct vk_get_handle memory = {.head.type = VK_MEMORY_HANDLE, .type = VK_OPAQUE_WIN32};
    struct vk_flags export = {{VK_EXPORT_MEMORY, NULL}, VK_OPAQUE_WIN32};
    struct vk_allocate allocate = {.head = {VK_ALLOCATE_MEMORY, &export}, .size_or_pool = SHARED_BYTES};
    struct vk_memory_types types;
    HANDLE handle;

    if (!create_vulkan_device(vulkan, gpu, "VK_KHR_external_memory_win32")) return NULL;
    VK(GetPhysicalDeviceMemoryProperties)(gpu, &types);
    while (!(types.flags_and_heap[allocate.type][0] & VK_DEVICE_LOCAL)) allocate.type++;
    return VK(AllocateMemory)(vulkan->device, &allocate, NULL, &memory.object) ||
                   VK_OF_DEVICE(GetMemoryWin32HandleKHR)(vulkan->device, &memory, &handle)
               ? NULL
               : handle;
}

static HANDLE share_semaphore(struct vulkan *vulkan, void *gpu)
{
    uint64_t semaphore;

    if (!create_vulkan_device(vulkan, gpu, VK_WIN32_SEMAPHORES)) return NULL;
    return share_vulkan_timeline(vulkan, VK_OPAQUE_WIN32, &semaphore);
}

bool share_from_vulkan(const CUuuid *uuid)
{
    struct vulkan vulkan;
    void *gpu;

    say("step Vulkan");
    if (!open_vulkan(&vulkan))
    {
        say("kind Vulkan: it cannot start, which takes a Vulkan driver and may take a display");
        return false;
    }
    if (!(gpu = find_vulkan_gpu(&vulkan, uuid)))
    {
        say("kind Vulkan: it does not list the GPU; " NEEDS_DRIVER);
        return false;
    }
    try_memory("Vulkan memory", MEMORY_TYPE(OPAQUE_WIN32), share_memory(&vulkan, gpu), NEEDS_DRIVER);
    try_semaphore("Vulkan semaphores", SEMAPHORE_TYPE(TIMELINE_SEMAPHORE_WIN32),
                  share_semaphore(&vulkan, gpu), NEEDS_DRIVER);
    return true;
}
