/* The echo test: generated calls with distinct arguments, and a generated driver that checks each one. */

#ifndef NVCUDA_ECHO_H
#define NVCUDA_ECHO_H

#include <stdlib.h>
#include <string.h>

#include "system.h"

#define ECHO_INTACT(index) (0x10000 + (index))
#define ECHO_WRONG_ARGUMENT(position) (0x20000 + (position))

static inline void *fill_pattern(void *object, size_t size, uint64_t seed)
{
    for (size_t i = 0; i < size; i++) ((uint8_t *)object)[i] = (uint8_t)((seed >> i % 8 * 8) + i);
    return object;
}

#define PATTERN_STRUCT(type, seed) (*(type *)fill_pattern(__builtin_alloca(sizeof(type)), sizeof(type), seed))
#define STRUCTS_DIFFER(a, b) (memcmp(&(a), &(b), sizeof(a)) != 0)

void check_echo(const char *name, int index, int status);
/* For a function that returns no status. Its Linux side aborts on a wrong argument. */
void check_result(const char *name, bool is_intact);
/* A library that is reached by numbers defines this in its tests/echo.c. */
void *find_numbered(void *dll, unsigned int number);

/* Generated for each library. */
extern const char echo_dll[];
void call_every_forwarded_function(void *dll);

#endif
