/* See kernels.h. */

#include "kernels.h"

const struct device_symbol step_kernel = {"step", 0};
const struct device_symbol step_bias = {"step_bias", sizeof(unsigned int)};
const struct device_symbol sample_kernel = {"sample", 0};
const struct device_symbol print_kernel = {"print_shape", 0};

void register_kernels(const struct runtime *runtime)
{
    static const struct device_symbol *const symbols[] = {&step_kernel, &step_bias, &sample_kernel,
                                                          &print_kernel, NULL};

    register_module(runtime, symbols);
}

void load_cudart_with_kernels(void)
{
    load_cudart();
    register_kernels(&cudart);
}

void fill_values(unsigned int *values)
{
    for (unsigned int i = 0; i < VALUE_COUNT; i++) values[i] = i * 2654435761u;
}

unsigned int *new_device_values(void)
{
    unsigned int values[VALUE_COUNT], *device;

    fill_values(values);
    device = upload(values, VALUES_SIZE);
    /* A copy from pageable memory may return early, and non-blocking streams would not wait for it. */
    must(cudart.cudaDeviceSynchronize());
    return device;
}

void launch_step(const struct runtime *runtime, unsigned int *values, unsigned int addend,
                 cudaStream_t stream)
{
    void *arguments[] = {&values, &addend};

    must(runtime->cudaLaunchKernel(&step_kernel, STEP_GRID, STEP_BLOCK, arguments, 0, stream));
}

void step_on_host(unsigned int *values, unsigned int addend)
{
    for (int i = 0; i < VALUE_COUNT; i++) values[i] = values[i] * 3 + addend;
}

void expect_steps(const char *name, const unsigned int *values, const unsigned int *addends)
{
    unsigned int expected[VALUE_COUNT];
    int i = 0;

    fill_values(expected);
    while (*addends) step_on_host(expected, *addends++);
    while (i < VALUE_COUNT - 1 && values[i] == expected[i]) i++;
    ok(values[i] == expected[i], "%s[%d] is %u, not %u\n", name, i, values[i], expected[i]);
    observe_bytes(name, values, VALUES_SIZE);
}

void expect_device_steps(const char *name, const unsigned int *device, const unsigned int *addends)
{
    unsigned int values[VALUE_COUNT];

    download(values, device, VALUES_SIZE);
    expect_steps(name, values, addends);
}
