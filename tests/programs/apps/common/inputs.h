/* What a test is given: arguments, files that the runner names, and data. */

#ifndef APPS_INPUTS_H
#define APPS_INPUTS_H

#include "system.h"

/* Arguments count from 0, after the test's name. */
uint64_t number_argument(int index);

const char *required_variable(const char *name);
void *required_symbol(void *library, const char *name);
#define LOAD_FUNCTION(library, name) ((name) = required_symbol(library, #name))

/* Zeroed. */
void *allocate(size_t count, size_t size);
/* Values in [-1, 1), the same on each side for a seed. */
void fill_with_noise(float *values, size_t count, uint32_t seed);

#endif
