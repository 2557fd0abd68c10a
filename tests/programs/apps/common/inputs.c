/* See inputs.h. */

#include "checks.h"
#include "inputs.h"

uint64_t number_argument(int index)
{
    char **argv, *end;
    uint64_t number;

    require(winetest_get_mainargs(&argv) > index + 2, "%s needs at least %d numbers\n", argv[1], index + 1);
    number = strtoull(argv[index + 2], &end, 10);
    require(!*end, "%s is not a number\n", argv[index + 2]);
    return number;
}

const char *required_variable(const char *name)
{
    const char *value = getenv(name);

    require(value, "%s is not set\n", name);
    return value;
}

void *required_symbol(void *library, const char *name)
{
    void *symbol = library_symbol(library, name);

    require(symbol, "the library has no %s\n", name);
    return symbol;
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);

    require(memory, "no memory for %zu items of %zu bytes\n", count, size);
    return memory;
}

void fill_with_noise(float *values, size_t count, uint32_t seed)
{
    for (size_t i = 0; i < count; i++)
    {
        seed = seed * 1664525 + 1013904223;
        values[i] = (float)(seed >> 8) / (1 << 23) - 1;
    }
}
