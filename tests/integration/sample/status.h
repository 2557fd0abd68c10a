#ifndef SAMPLE_STATUS_H
#define SAMPLE_STATUS_H

#include <stddef.h>

typedef enum
{
    SAMPLE_OK,
    SAMPLE_WRONG,
    SAMPLE_NO_LIBRARY,
    SAMPLE_NOT_STARTED,
    SAMPLE_NO_FUNCTION,
    SAMPLE_NO_MEMORY,
    SAMPLE_FAULT
} sample_status;

#endif
