/* Guard pages, watched pages and those that the program commits on demand become usable only when a Windows
 * thread touches them. Neither the kernel nor the driver can. */

#include "base.h"

#define PAGE_SIZE 4096
#define WRITABLE (PAGE_READWRITE | PAGE_EXECUTE_READWRITE)

/* Writes the byte without changing it, atomically, so that another thread's write is not lost. */
static void write_in_place(char *byte)
{
    __asm__ volatile("lock orb $0, %0" : "+m"(*byte));
}

bool touch_page(void *address, bool is_write)
{
    /* VirtualQuery would scan the rest of the block, for each page. */
    if (NtAreMappedFilesTheSame(address, address) == STATUS_INVALID_ADDRESS) return false;
    if (is_write)
        write_in_place(address);
    else
        (void)*(volatile char *)address;
    return true;
}

static bool is_write_watched(void *address)
{
    ULONG_PTR count = 1;
    ULONG granularity;
    void *written;

    return !NtGetWriteWatch(GetCurrentProcess(), 0, address, 1, &written, &count, &granularity);
}

void lift_write_watch(void *address, size_t size)
{
    char *first = (char *)((uintptr_t)address & -PAGE_SIZE), *page = first;
    MEMORY_BASIC_INFORMATION region;

    size += (char *)address - first;
    while ((size_t)(page - first) < size && is_write_watched(page) &&
           VirtualQuery(page, &region, sizeof(region)) && (region.Protect & WRITABLE) &&
           !(region.Protect & PAGE_GUARD))
    {
        for (char *end = page + region.RegionSize; page < end && (size_t)(page - first) < size;
             page += PAGE_SIZE)
            write_in_place(page);
    }
}
