/* Wine's heap returns each large block to the kernel. So a program that allocates a buffer for each result
 * has a page fault for every 4 KiB, which takes several times as long as the copy that fills it. */

#include "base.h"

void prepare_fresh_pages(void *address, size_t size)
{
    /* The first page may hold the heap's header. */
    struct is_resident_params last = {.address = (uintptr_t)address + size - 1};
    MEMORY_BASIC_INFORMATION region;
    struct fault_in_params pages;
    size_t room;

    if (unix_call(unix_is_resident, &last) || last.is_resident) return;
    /* To Wine, the driver's own memory is not committed. A watch would report all of a huge page. */
    if (!VirtualQuery(address, &region, sizeof(region)) || region.State != MEM_COMMIT ||
        region.Type != MEM_PRIVATE || region.Protect != PAGE_READWRITE || is_write_watched(address))
        return;
    room = (char *)region.BaseAddress + region.RegionSize - (char *)address;
    if (size > room) return;
    pages.start = (uintptr_t)region.BaseAddress;
    /* A smaller rest of the block is likely to be next, as a frame's other plane is. */
    pages.end = (uintptr_t)address + (room - size <= size ? room : size);
    unix_call(unix_fault_in, &pages);
}
