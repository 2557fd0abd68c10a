/* Wine watches for writes by protecting pages, and lifts that only when a Windows thread writes to one.
 * Neither the kernel nor the driver's own threads can. */

#include "base.h"

#define PAGE_SIZE 4096
#define WRITABLE (PAGE_READWRITE | PAGE_EXECUTE_READWRITE)

bool is_write_watched(void *address)
{
    ULONG_PTR count = 1;
    ULONG granularity;
    void *written;

    return !NtGetWriteWatch(GetCurrentProcess(), 0, address, 1, &written, &count, &granularity);
}

bool lift_write_watch(void *address, size_t size)
{
    char *first = (char *)((uintptr_t)address & -PAGE_SIZE), *page = first;
    MEMORY_BASIC_INFORMATION region;

    size += (char *)address - first;
    while ((size_t)(page - first) < size && is_write_watched(page) &&
           VirtualQuery(page, &region, sizeof(region)) && (region.Protect & WRITABLE) &&
           !(region.Protect & PAGE_GUARD))
    {
        /* A write that loses none of another thread's. */
        for (char *end = page + region.RegionSize; page < end && (size_t)(page - first) < size;
             page += PAGE_SIZE)
            __asm__ volatile("lock orb $0, %0" : "+m"(*page));
    }
    return page != first;
}
