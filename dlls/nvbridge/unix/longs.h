/* For generated conversions: Windows' 32-bit longs and its bit-fields, at any address. A value that does not
 * fit becomes the nearest one that does. */

#pragma once

#include <stdint.h>
#include <string.h>

static inline uint64_t get_windows_bits(const char *place, size_t size, int first, int count)
{
    uint64_t unit = 0;

    return *(uint64_t *)memcpy(&unit, place, size) >> first & UINT64_MAX >> (64 - count);
}

static inline void set_windows_bits(char *place, size_t size, int first, int count, uint64_t value)
{
    uint64_t mask = UINT64_MAX >> (64 - count) << first;

    value = (get_windows_bits(place, size, 0, 64) & ~mask) | (value << first & mask);
    memcpy(place, &value, size);
}

#define get_windows_ulong(place) ((uint32_t)get_windows_bits(place, 4, 0, 32))
#define get_windows_long(place) ((int32_t)get_windows_ulong(place))
#define set_windows_ulong(place, value)                                                                      \
    set_windows_bits(place, 4, 0, 32, (value) > UINT32_MAX ? UINT32_MAX : (value))
#define set_windows_long(place, value)                                                                       \
    set_windows_bits(place, 4, 0, 32,                                                                        \
                     (value) > INT32_MAX   ? INT32_MAX                                                       \
                     : (value) < INT32_MIN ? INT32_MIN                                                       \
                                           : (value))
