/* The host side of kernels.cu. Steps do not commute, so their result shows the order they ran in. */

#ifndef APPS_KERNELS_H
#define APPS_KERNELS_H

#include "common/module.h"

#define VALUE_COUNT 4096
#define VALUES_SIZE (VALUE_COUNT * sizeof(unsigned int))
#define STEP_GRID ((dim3){VALUE_COUNT / 128, 1, 1})
#define STEP_BLOCK ((dim3){128, 1, 1})

extern const struct device_symbol step_kernel, step_bias, sample_kernel, print_kernel;

void register_kernels(const struct runtime *runtime);
void load_cudart_with_kernels(void);

void fill_values(unsigned int *values);
/* Device memory with what fill_values() gives, ready for use on any stream. */
unsigned int *new_device_values(void);

void launch_step(const struct runtime *runtime, unsigned int *values, unsigned int addend,
                 cudaStream_t stream);
void step_on_host(unsigned int *values, unsigned int addend);

/* Checks and observes that the values went through a step for each addend. */
#define ADDENDS(...) ((const unsigned int[]){__VA_ARGS__, 0})
void expect_steps(const char *name, const unsigned int *values, const unsigned int *addends);
void expect_device_steps(const char *name, const unsigned int *device, const unsigned int *addends);

#endif
