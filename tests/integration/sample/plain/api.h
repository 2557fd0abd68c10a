#ifndef SAMPLE_PLAIN_H
#define SAMPLE_PLAIN_H

#include "../status.h"

typedef struct
{
    unsigned int x, y, z;
} plain_extent;

typedef struct
{
    float real, imaginary;
} plain_complex;

typedef struct
{
    unsigned int low : 3, high : 29;
} plain_flags;

typedef struct
{
    char tag;
    unsigned long width;
    struct
    {
        long offset;
        short step;
    } planes[2];
    unsigned int is_set : 1, level : 7, rest : 24;
    union
    {
        int number;
        float real;
    };
    long grid[2][2];
} plain_shape;

typedef int (*plain_function)(int);

/* The echo test covers these. */
void plain_nothing(int, double);
const char *plain_name(void);
float plain_real(float a, int b, double c, float d, double e);
signed char plain_small(unsigned short a);
size_t plain_size(size_t a);
long plain_signed(long a, unsigned long b);
unsigned long plain_unsigned(void);
plain_extent plain_large_struct(plain_extent a, plain_complex b, plain_flags c);
plain_complex plain_small_struct(int a, int b, int c, int d, int e, int f, plain_extent g);

/* Doubles every number. */
sample_status plain_double(plain_shape *shape);
plain_shape plain_doubled(plain_shape shape);
long long plain_sum(plain_shape *shape);
sample_status plain_add(long *number, long long more);
sample_status plain_same_file(const char *first, const char *second);
/* Calls the first on this thread, then the second on another, with the first one's result. */
int plain_call(plain_function now, int value, plain_function later);
sample_status plain_pin(void *block, size_t bytes);
sample_status plain_unpin(void *block);

#endif
