/* What the programs of small Windows scenarios share. */

#ifndef NVCUDA_SCENARIOS_H
#define NVCUDA_SCENARIOS_H

#include "common.h"

#define SHOW(call) printf("%s = %d\n", #call, call)
#define WILD ((void *)0x10)
#define LIST(name)                                                                                           \
    {                                                                                                        \
#name, func_##name                                                                                   \
    }

static inline const char *argument(int index)
{
    return child_arguments()[index];
}

static inline uint64_t number_argument(int index)
{
    return strtoull(argument(index), NULL, 0);
}

#endif
