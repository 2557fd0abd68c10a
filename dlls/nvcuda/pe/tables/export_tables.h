/* The driver's private tables, which NVIDIA's runtime and libraries use. */

#pragma once

#include "nvcuda/private_tables.h"
#include "pe_calls.h"

/* export_tables.c */
CUresult get_export_table(const void **table, const CUuuid *uuid);

/* handshake.c */
typedef CUresult (*table_finder)(const void **table, const CUuuid *uuid);
CUresult answer_handshake(struct private_slot_params *params, table_finder find_table);

/* thread_exit.c */
extern const struct thread_exit_table thread_exit_table;
void send_thread_exit_notices(void);

/* hybrid_runtime.c */
extern const struct hybrid_runtime_table hybrid_runtime_table;
