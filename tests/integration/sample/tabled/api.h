#ifndef SAMPLE_TABLED_H
#define SAMPLE_TABLED_H

#include "../status.h"

typedef sample_status (*tabled_start_function)(size_t a, void *b);

typedef struct
{
    unsigned int version, reserved;
    tabled_start_function start;
    void *gap;
    long long (*measure)(int, double);
    void *room[4];
} tabled_functions;

sample_status tabled_open(tabled_functions *functions);

#endif
