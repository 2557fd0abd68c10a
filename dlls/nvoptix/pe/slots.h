/* The functions of the table that plain forwarding would get wrong. */

#pragma once

#include "pe_calls.h"

api_status describe_result(struct private_slot_params *params);
api_status create_with_log(struct private_slot_params *params);
api_status set_log_callback(struct private_slot_params *params);
api_status set_cache_location(struct private_slot_params *params);
api_status get_cache_location(struct private_slot_params *params);
