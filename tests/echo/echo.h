/* The echo test: generated calls with distinct arguments, and a generated driver that checks each one. */

#ifndef NVCUDA_ECHO_H
#define NVCUDA_ECHO_H

#include <string.h>

#include "nvcuda/cuda_api.h"
#include "system.h"

#define ECHO_INTACT(index) ((CUresult)(0x10000 + (index)))
#define ECHO_WRONG_ARGUMENT(position) ((CUresult)(0x20000 + (position)))

static inline void *fill_pattern(void *object, size_t size, uint64_t seed)
{
    for (size_t i = 0; i < size; i++) ((uint8_t *)object)[i] = (uint8_t)((seed >> i % 8 * 8) + i);
    return object;
}

#define PATTERN_STRUCT(type, seed) (*(type *)fill_pattern(__builtin_alloca(sizeof(type)), sizeof(type), seed))
#define STRUCTS_DIFFER(a, b) (memcmp(&(a), &(b), sizeof(a)) != 0)

void check_echo(const char *name, int index, CUresult result);
void call_every_forwarded_export(void);

#endif
