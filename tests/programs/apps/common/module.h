/* Hands device code to a runtime through the calls that nvcc puts in a program's start-up code. */

#ifndef APPS_MODULE_H
#define APPS_MODULE_H

#include "runtime.h"

/* This struct's address identifies the kernel or constant in calls to the runtime. */
struct device_symbol
{
    const char *name;
    size_t constant_size; /* 0 for a kernel */
};

/* Registers the fat binary that NVCUDA_TEST_KERNELS names, until exit. The list ends with null. */
void register_module(const struct runtime *runtime, const struct device_symbol *const *symbols);

#endif
