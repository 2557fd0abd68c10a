/* What is at an address. Wine knows only the memory that it mapped itself. */

#include <link.h>
#include <stdio.h>
#include <stdlib.h>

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

NTSTATUS service_measure_mapping(void *args)
{
    struct measure_mapping_params *params = args;
    FILE *maps = fopen("/proc/self/maps", "re");
    uint64_t reached = params->address;
    size_t capacity = 0;
    char *line = NULL, *rest;

    /* Each line starts with START-END PERMISSIONS, in rising order. */
    while (maps && getline(&line, &capacity, maps) > 0)
    {
        uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);

        if (end <= reached) continue;
        if (start > reached || rest[1] != 'r') break;
        reached = end;
    }
    free(line);
    if (maps) fclose(maps);
    params->readable = reached - params->address;
    return STATUS_SUCCESS;
}
