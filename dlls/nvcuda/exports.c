/* Hides the exports that the installed driver lacks from GetProcAddress, as an older Windows driver would not
 * have them. Programs such as Numba take the newest form of a function that they find. */

#include <stdlib.h>
#include <string.h>

#include "nvcuda_private.h"

static char *own_base;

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

static const struct function_info *find_hidden(const char *name)
{
    const struct function_info *function =
        bsearch(name, functions + FIRST_EXPORT, call_count - FIRST_EXPORT, sizeof(*functions), compare_name);

    return function && !unixlib.driver_functions[function - functions] && !is_windows_only(name) ? function
                                                                                                 : NULL;
}

static void bind_hidden_imports(char *base, const IMAGE_IMPORT_DESCRIPTOR *imports)
{
    const IMAGE_THUNK_DATA *wanted = (const void *)(base + imports->OriginalFirstThunk);
    const struct function_info *function;
    DWORD protection;

    for (void **slot = (void **)(base + imports->FirstThunk); wanted->u1.AddressOfData; wanted++, slot++)
    {
        if (IMAGE_SNAP_BY_ORDINAL(wanted->u1.Ordinal) ||
            !(function = find_hidden(((IMAGE_IMPORT_BY_NAME *)(base + wanted->u1.AddressOfData))->Name)) ||
            !VirtualProtect(slot, sizeof(*slot), PAGE_EXECUTE_READWRITE, &protection))
            continue;
        *slot = function->address;
        VirtualProtect(slot, sizeof(*slot), protection, &protection);
    }
}

/* Wine binds a later DLL's import of a hidden name to a stub that aborts. The export gives an error. */
static void CALLBACK on_dll_event(ULONG reason, const struct dll_notification *dll, UNUSED void *context)
{
    const IMAGE_IMPORT_DESCRIPTOR *imports =
        reason == DLL_NOTIFICATION_LOADED ? directory(dll->base, IMAGE_DIRECTORY_ENTRY_IMPORT) : NULL;

    for (; imports && imports->Name; imports++)
        if (imports->OriginalFirstThunk && (char *)GetModuleHandleA(dll->base + imports->Name) == own_base)
            bind_hidden_imports(dll->base, imports);
}

void hide_missing_exports(HMODULE module)
{
    const IMAGE_EXPORT_DIRECTORY *exports =
        directory(own_base = (char *)module, IMAGE_DIRECTORY_ENTRY_EXPORT);
    DWORD *addresses = (DWORD *)(own_base + exports->AddressOfFunctions), protection;
    const DWORD *names = (const DWORD *)(own_base + exports->AddressOfNames);
    const WORD *ordinals = (const WORD *)(own_base + exports->AddressOfNameOrdinals);
    size_t size = exports->NumberOfFunctions * sizeof(*addresses);
    void *cookie;

    if (!driver_is_open() || !VirtualProtect(addresses, size, PAGE_READWRITE, &protection)) return;
    for (DWORD i = 0; i < exports->NumberOfNames; i++)
        if (find_hidden(own_base + names[i])) addresses[ordinals[i]] = 0;
    VirtualProtect(addresses, size, protection, &protection);
    LdrRegisterDllNotification(0, on_dll_event, NULL, &cookie);
}
