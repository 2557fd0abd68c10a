/* What is at an address. Wine knows only the memory that it mapped itself. */

#include <limits.h>
#include <link.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>

#include "unix_private.h"

static int has_code_at(struct dl_phdr_info *library, UNUSED size_t size, void *address)
{
    for (const ElfW(Phdr) *segment = library->dlpi_phdr; segment < library->dlpi_phdr + library->dlpi_phnum;
         segment++)
    {
        uintptr_t offset = (uintptr_t)address - library->dlpi_addr - segment->p_vaddr;

        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) && offset < segment->p_memsz) return true;
    }
    return false;
}

NTSTATUS service_find_code(void *args)
{
    struct find_code_params *params = args;

    params->is_code = dl_iterate_phdr(has_code_at, (void *)params->address);
    return STATUS_SUCCESS;
}

struct mapping
{
    uint64_t start, end;
    char permissions[5], path[PATH_MAX];
};

/* Reads the next line of /proc/self/maps, which is sorted by address. */
static bool read_mapping(FILE *maps, struct mapping *mapping)
{
    char line[PATH_MAX + 128];

    *mapping->path = 0;
    /* NOLINTNEXTLINE(cert-err34-c): the kernel wrote the numbers */
    return maps && fgets(line, sizeof(line), maps) &&
           sscanf(line, "%lx-%lx %4s %*s %*s %*s %4095[^\n]", &mapping->start, &mapping->end,
                  mapping->permissions, mapping->path) >= 3;
}

NTSTATUS service_measure_mapping(void *args)
{
    struct measure_mapping_params *params = args;
    FILE *maps = fopen("/proc/self/maps", "re");
    uint64_t reached = params->address;

    for (struct mapping mapping; read_mapping(maps, &mapping);)
    {
        if (mapping.end <= reached) continue;
        if (mapping.start > reached || mapping.permissions[0] != 'r') break;
        reached = mapping.end;
    }
    if (maps) fclose(maps);
    params->readable = reached - params->address;
    return STATUS_SUCCESS;
}

NTSTATUS service_find_disk_mapping(void *args)
{
    struct find_disk_mapping_params *params = args;
    FILE *maps = fopen("/proc/self/maps", "re");
    struct statfs file_system;

    for (struct mapping mapping; !*params->folder && read_mapping(maps, &mapping);)
    {
        char *name = strrchr(mapping.path, '/');

        /* The kernel lists a memfd as a file in the root. */
        if (mapping.end <= params->start || mapping.start >= params->end || mapping.permissions[3] != 's' ||
            !name || name == mapping.path)
            continue;
        *name = 0;
        if (!statfs(mapping.path, &file_system) && file_system.f_type != TMPFS_MAGIC)
            snprintf(params->folder, sizeof(params->folder), "%.255s", mapping.path);
    }
    if (maps) fclose(maps);
    return STATUS_SUCCESS;
}
