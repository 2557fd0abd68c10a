/* Tables of functions that a Linux library hands out. Windows code can call none of their addresses. */

#pragma once

#include "debug/debug.h"

#define SLOT_INFO(slot_name)                                                                                 \
    {                                                                                                        \
        .name = (slot_name), .body = (call_body)call_private_slot_body,                                      \
        .block_size = sizeof(struct private_slot_params), .is_slot = true                                    \
    }

/* forwarders.c */
/* Returns the slot's entry point for Windows callers, the same for equal slots. NULL if all are in use. */
void *add_forwarder(const struct private_slot *slot);
api_status call_private_slot_body(struct private_slot_params *params);

/* private_tables.c */
bool is_code(const void *address);
/* May change the slot, and may return the code that serves it in place of a forwarder. */
typedef void *(*slot_adjuster)(struct private_slot *slot);
/* Replaces the native table at *table with a permanent copy that holds forwarders. NULL stays. */
api_status copy_private_table(const struct library *library, const void **table, const void *uuid,
                              slot_adjuster adjust);

/* public_tables.c */
api_status forward_for_table(struct call *call);
