/* What the files of the unix library share. It imports nothing from Wine, and so fits every version. */

#ifndef NVCUDA_UNIX_PRIVATE_H
#define NVCUDA_UNIX_PRIVATE_H

#include "unixlib.h"

#include <ntstatus.h>

typedef int32_t NTSTATUS;
typedef NTSTATUS (*unixlib_entry_t)(void *args);

#define UNUSED __attribute__((unused))
#define OUT_OF_LINE __attribute__((noinline)) /* see unixlib.c */

#define SERVICE_PROTOTYPE(name) NTSTATUS service_##name(void *args);
#define SERVICE_ENTRY(name) [unix_##name] = service_##name,
UNIX_SERVICES(SERVICE_PROTOTYPE)

/* unix_thunks.c */
extern __attribute__((visibility("default")))
const unixlib_entry_t __wine_unix_call_funcs[UNIX_CODE(call_count)];
extern const char *const driver_function_names[call_count];

/* driver.c */
extern void *driver_functions[call_count];

/* private_slots.c */
NTSTATUS thunk_private_slot(void *args);

/* callbacks.c */
extern struct queue callback_queue;
uint64_t deliver_callback(uint64_t a0, uint64_t a1, uint64_t a2, uint64_t a3, uint64_t a4,
                          const struct stub *stub);

/* direct.c */
extern void(MS_ABI *run_windows_callback)(struct callback *callback);
OUT_OF_LINE int32_t call_direct(struct call *call);
OUT_OF_LINE bool is_in_direct_call(void);
OUT_OF_LINE void abandon_direct_call(int32_t status);
/* Runs the callback here if this thread is in a direct call. */
bool run_on_calling_thread(struct callback *callback);

/* budget.c */
OUT_OF_LINE bool reserve_pinned(uint64_t bytes, uint64_t *in_use);
OUT_OF_LINE void release_pinned(uint64_t bytes);
void leave_budget(void);

/* process_exit.c */
OUT_OF_LINE int32_t call_while_exiting(struct call *call);

#endif
