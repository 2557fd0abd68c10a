#ifndef SAMPLE_NUMBERED_H
#define SAMPLE_NUMBERED_H

#include "../status.h"

enum
{
    NUMBER_OF_numbered_second_v1 = 2,
    NUMBER_OF_numbered_removed_v1,
    NUMBER_OF_numbered_first_v20 = 7
};

sample_status numbered_first(size_t a, float b);
double numbered_second(void *a);

#endif
