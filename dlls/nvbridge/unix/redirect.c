/* A Linux library that opens another one would call it behind our back. It finds that one's functions through
 * dlsym(), so its import of dlsym() is replaced. */

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

#include "unix_private.h"

#define PAGE_BYTES 4096

static void *find_entry(void *library, const char *name)
{
    void *found = dlsym(library, name);

    for (uint32_t id = 0; found && id < call_count; id++)
        if (linux_entries[id] && driver_functions[id] == found && !strcmp(driver_function_names[id], name))
            return linux_entries[id];
    return found;
}

static uintptr_t dynamic_entry(const struct link_map *map, int tag)
{
    const ElfW(Dyn) *entry = map->l_ld;

    while (entry->d_tag && entry->d_tag != tag) entry++;
    return entry->d_un.d_ptr;
}

static void replace_import(const struct link_map *map, int table_tag, int size_tag)
{
    const ElfW(Rela) *relocations = (const void *)dynamic_entry(map, table_tag);
    const ElfW(Sym) *symbols = (const void *)dynamic_entry(map, DT_SYMTAB);
    const char *names = (const char *)dynamic_entry(map, DT_STRTAB);

    for (size_t i = 0; i < dynamic_entry(map, size_tag) / sizeof(*relocations); i++)
    {
        uintptr_t slot = map->l_addr + relocations[i].r_offset;

        if (!strcmp(names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name, "dlsym") &&
            !mprotect((void *)(slot & -PAGE_BYTES), PAGE_BYTES, PROT_READ | PROT_WRITE))
            *(void **)slot = find_entry;
    }
}

void redirect_library(void *library)
{
    struct link_map *map;

    if (dlinfo(library, RTLD_DI_LINKMAP, &map)) return;
    replace_import(map, DT_JMPREL, DT_PLTRELSZ);
    replace_import(map, DT_RELA, DT_RELASZ);
}
