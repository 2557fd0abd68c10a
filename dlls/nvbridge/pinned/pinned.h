/* Calls that pin and unpin host memory, within the budget. */

#pragma once

#include "calls/calls.h"

api_status forward_pinning(struct call *call);
api_status forward_unpinning(struct call *call);
/* After a call that may have freed blocks without naming them. */
void return_vanished_pinned_memory(bool (*exists)(uint64_t address));
