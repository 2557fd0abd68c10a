/* The driver's private tables, which NVIDIA's runtime and libraries use. */

#ifndef NVCUDA_TABLES_H
#define NVCUDA_TABLES_H

#include "nvcuda/private_tables.h"
#include "nvcuda_private.h"

struct private_slot
{
    void *native;
    /* For a slot that plain forwarding would get wrong. */
    CUresult (*wrapper)(struct private_slot_params *params);
    CUuuid table;
    unsigned int index;
};

#define PRIVATE_SLOT_INFO                                                                                    \
    [call_private_slot] = {.name = "private_table",                                                          \
                           .body = (call_body)call_private_slot_body,                                        \
                           .block_size = sizeof(struct private_slot_params)}

/* export_tables.c */
CUresult get_export_table(const void **table, const CUuuid *uuid);
bool same_uuid(const CUuuid *a, const CUuuid *b);

/* forwarders.c */
/* Code that Windows programs can call to reach the slot; NULL when all are taken. Needs the caller's lock. */
void *add_forwarder(struct private_slot slot);
CUresult call_private_slot_body(struct private_slot_params *params);

/* handshake.c */
CUresult answer_handshake(struct private_slot_params *params);

/* thread_exit.c */
extern const struct thread_exit_table thread_exit_table;
void send_thread_exit_notices(void);

/* hybrid_runtime.c */
extern const struct hybrid_runtime_table hybrid_runtime_table;

#endif
