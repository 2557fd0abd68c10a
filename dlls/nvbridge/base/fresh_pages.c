/* Wine's heap returns each large block to the kernel. So a program that allocates a buffer for each result
 * has a page fault for every 4 KiB, which takes several times as long as the copy that fills it. */

#include "base.h"

#define HUGE_PAGE_SIZE (2ull << 20)
/* No other thread can map memory meanwhile. */
#define MOST_FAULTED_AT_ONCE (64ull << 20)

void prepare_fresh_pages(void *address, size_t size)
{
    uint64_t start = (uintptr_t)address, end = start + size, region_end;
    struct is_resident_params last = {.address = end - 1};
    struct fault_in_params pages;
    MEMORY_BASIC_INFORMATION region;

    /* The first page may hold the heap's header. The driver's own memory is not committed, to Wine. */
    if (end <= start || unix_call(unix_is_resident, &last) || last.is_resident ||
        !VirtualQuery(address, &region, sizeof(region)) || region.State != MEM_COMMIT ||
        region.Type != MEM_PRIVATE || region.Protect != PAGE_READWRITE)
        return;
    region_end = (uintptr_t)region.BaseAddress + region.RegionSize;
    /* A watch would report the whole of a huge page as written. */
    if (end > region_end || is_write_watched(address)) return;
    /* Rounded outwards, since the planes of one frame share the huge pages between them. */
    pages.huge_start = max(start & -HUGE_PAGE_SIZE, (uintptr_t)region.AllocationBase);
    pages.huge_end = min((end + HUGE_PAGE_SIZE - 1) & -HUGE_PAGE_SIZE, region_end);
    pages.start = (uintptr_t)region.BaseAddress;
    pages.end = min(end, start + MOST_FAULTED_AT_ONCE);
    unix_call(unix_fault_in, &pages);
}
