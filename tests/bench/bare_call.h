/* The floor for any unixlib: Wine's dispatcher and the unix thunk, with none of the DLL. */

#ifndef NVCUDA_BENCH_BARE_CALL_H
#define NVCUDA_BENCH_BARE_CALL_H

#ifdef _WIN32
#include "calls.h"

static int32_t (*dispatcher)(void *table, unsigned int code, void *args);
static void *unix_table;
static bool bare;

static inline void find_dispatcher(void)
{
    dispatcher = *(void **)GetProcAddress(GetModuleHandleA("ntdll.dll"), "__wine_unix_call_dispatcher");
    unix_table = GetProcAddress(LoadLibraryA("nvbridge.so"), "__wine_unix_call_funcs");
    bare = true;
}

static inline CUresult call_bare(struct call *call)
{
    return dispatcher(unix_table, UNIX_CODE(call->id), call);
}

#define CALL(name, ...)                                                                                      \
    (bare ? call_bare(&(struct name##_params){{.id = call_##name}, __VA_ARGS__}.call) : name(__VA_ARGS__))
#else
#define find_dispatcher()
#define CALL(name, ...) name(__VA_ARGS__)
#endif

#endif
