/* What the encoder's tests share. */

#ifndef NVCUDA_TESTS_ENCODER_H
#define NVCUDA_TESTS_ENCODER_H

#include "../../../tests/mocks/video/encoder_structs.h"
#include "siblings.h"

extern NV_ENCODE_API_FUNCTION_LIST nvenc;

/* Fills the table for that API version, and opens a session on the context. */
NVENCSTATUS open_encoder(uint32_t api, void **encoder);

#endif
