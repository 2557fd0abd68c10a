/* The runtime's handshake, computed from public calls alone: with Nettle on Linux, bcrypt on Windows. */

#ifndef NVCUDA_HANDSHAKE_REFERENCE_H
#define NVCUDA_HANDSHAKE_REFERENCE_H

#include "nvcuda/private_tables.h"

void reference_hmac(const void *message, size_t size, uint8_t *digest);
void reference_handshake(uint32_t version, uint64_t time, uint8_t *answer);

#endif
