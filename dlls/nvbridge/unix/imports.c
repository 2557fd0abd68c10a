/* Replaces a symbol that one Linux library imports, and leaves the rest of the process alone. */

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

#include "unix_private.h"

#define PAGE_BYTES 4096

static uintptr_t dynamic_entry(const struct link_map *map, int tag)
{
    const ElfW(Dyn) *entry = map->l_ld;

    while (entry->d_tag && entry->d_tag != tag) entry++;
    return entry->d_un.d_ptr;
}

bool replace_import(void *library, const char *name, void *address)
{
    static const int tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    bool is_found = false;
    struct link_map *map;

    if (dlinfo(library, RTLD_DI_LINKMAP, &map)) return false;
    for (size_t table = 0; table < ARRAY_SIZE(tables); table++)
    {
        const ElfW(Rela) *relocations = (const void *)dynamic_entry(map, tables[table][0]);
        const ElfW(Sym) *symbols = (const void *)dynamic_entry(map, DT_SYMTAB);
        const char *names = (const char *)dynamic_entry(map, DT_STRTAB);
        size_t count = dynamic_entry(map, tables[table][1]) / sizeof(*relocations);

        for (size_t i = 0; i < count; i++)
        {
            uintptr_t slot = map->l_addr + relocations[i].r_offset,
                      symbol = ELF64_R_SYM(relocations[i].r_info);

            if (!symbol || strcmp(names + symbols[symbol].st_name, name) != 0) continue;
            if (mprotect((void *)(slot & -PAGE_BYTES), PAGE_BYTES, PROT_READ | PROT_WRITE)) return false;
            *(void **)slot = address;
            is_found = true;
        }
    }
    return is_found;
}
