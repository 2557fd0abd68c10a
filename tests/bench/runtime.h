#pragma once

#include "common.h"

static inline void must(CUresult result)
{
    if (!result) return;
    printf("failed with %d\n", result);
    exit(1);
}

void runtime_get_device(int count);
void runtime_launch(int count);
