/* Hides the exports that the installed driver lacks from GetProcAddress, as an older Windows driver would not
 * have them. Programs such as Numba take the newest form of a function that they find. */

#include <stdlib.h>
#include <string.h>

#include "calls.h"

static void *directory(char *base, unsigned int entry)
{
    const IMAGE_NT_HEADERS *headers = (const void *)(base + ((const IMAGE_DOS_HEADER *)base)->e_lfanew);
    DWORD address = headers->OptionalHeader.DataDirectory[entry].VirtualAddress;

    return address && headers->OptionalHeader.Magic == IMAGE_NT_OPTIONAL_HDR64_MAGIC ? base + address : NULL;
}

static int compare_name(const void *name, const void *function)
{
    return strcmp(name, ((const struct function_info *)function)->name);
}

static const struct function_info *find_hidden(const struct library *library, const char *name)
{
    const struct function_info *function =
        bsearch(name, library->functions + FIRST_EXPORT, library->function_count - FIRST_EXPORT,
                sizeof(*function), compare_name);

    if (!function || function->is_own) return NULL;
    return native_function(library->first_id + (function - library->functions)) ? NULL : function;
}

static void bind_hidden_imports(const struct library *library, char *base,
                                const IMAGE_IMPORT_DESCRIPTOR *imports)
{
    const IMAGE_THUNK_DATA *wanted = (const void *)(base + imports->OriginalFirstThunk);
    const struct function_info *function;
    DWORD protection;

    for (void **slot = (void **)(base + imports->FirstThunk); wanted->u1.AddressOfData; wanted++, slot++)
    {
        if (IMAGE_SNAP_BY_ORDINAL(wanted->u1.Ordinal) ||
            !(function =
                  find_hidden(library, ((IMAGE_IMPORT_BY_NAME *)(base + wanted->u1.AddressOfData))->Name)) ||
            !VirtualProtect(slot, sizeof(*slot), PAGE_EXECUTE_READWRITE, &protection))
            continue;
        *slot = function->address;
        VirtualProtect(slot, sizeof(*slot), protection, &protection);
    }
}

/* Wine binds an import of a hidden name to a stub that aborts. Our function returns an error instead. */
static void CALLBACK on_dll_event(ULONG reason, const struct dll_notification *dll, void *context)
{
    const struct library *library = context;
    const IMAGE_IMPORT_DESCRIPTOR *imports =
        reason == DLL_NOTIFICATION_LOADED ? directory(dll->base, IMAGE_DIRECTORY_ENTRY_IMPORT) : NULL;

    for (; imports && imports->Name; imports++)
        if (imports->OriginalFirstThunk && GetModuleHandleA(dll->base + imports->Name) == library->module)
            bind_hidden_imports(library, dll->base, imports);
}

void hide_missing_exports(struct library *library)
{
    char *base = (char *)library->module;
    const IMAGE_EXPORT_DIRECTORY *exports = directory(base, IMAGE_DIRECTORY_ENTRY_EXPORT);
    DWORD *addresses = (DWORD *)(base + exports->AddressOfFunctions), protection;
    const DWORD *names = (const DWORD *)(base + exports->AddressOfNames);
    const WORD *ordinals = (const WORD *)(base + exports->AddressOfNameOrdinals);
    size_t size = exports->NumberOfFunctions * sizeof(*addresses);
    void *cookie;

    if (!is_open(library) || !VirtualProtect(addresses, size, PAGE_READWRITE, &protection)) return;
    for (DWORD i = 0; i < exports->NumberOfNames; i++)
        if (find_hidden(library, base + names[i])) addresses[ordinals[i]] = 0;
    VirtualProtect(addresses, size, protection, &protection);
    LdrRegisterDllNotification(0, on_dll_event, library, &cookie);
}
