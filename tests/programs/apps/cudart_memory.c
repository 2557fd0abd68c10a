/* Each kind of memory that the runtime offers. */

#include "kernels.h"

/* Free memory is read device-wide, so nothing else may use the GPU meanwhile. */
START_TEST(large_allocation)
{
    /* Not a multiple of 4 GiB, so that a 32-bit size would still succeed, with less. */
    const size_t size = 8000000000;
    /* The driver rounds up to 2 MiB and adds page tables. */
    const size_t overhead = 64 << 20;
    size_t before, during, after, total;
    unsigned int *tail, values[VALUE_COUNT];
    char *block;

    load_cudart_with_kernels();
    must(cudart.cudaMemGetInfo(&before, &total));
    if (before < size + overhead)
    {
        skip("the GPU has only %zu bytes free\n", before);
        return;
    }
    must(cudart.cudaMalloc((void **)&block, size));
    must(cudart.cudaMemGetInfo(&during, &total));
    ok(before - during >= size && before - during <= size + overhead, "free memory went from %zu to %zu\n",
       before, during);

    must(cudart.cudaMemset(block, 0x5a, size));
    tail = (unsigned int *)(block + size - VALUES_SIZE);
    download(values, tail, VALUES_SIZE);
    ok(values[VALUE_COUNT - 1] == 0x5a5a5a5a, "the last word is %#x\n", values[VALUE_COUNT - 1]);
    fill_values(values);
    must(cudart.cudaMemcpy(tail, values, VALUES_SIZE, cudaMemcpyHostToDevice));
    launch_step(&cudart, tail, 1, NULL);
    expect_device_steps("tail", tail, ADDENDS(1));

    must(cudart.cudaMemGetInfo(&during, &total));
    must(cudart.cudaFree(block));
    must(cudart.cudaMemGetInfo(&after, &total));
    ok(after >= during + size, "free memory came back from %zu to %zu\n", during, after);
    expect_status(cudart.cudaMalloc((void **)&block, 2 * total), cudaErrorMemoryAllocation);
}

static void expect_memory_type(const void *pointer, enum cudaMemoryType type)
{
    struct cudaPointerAttributes attributes[4]; /* room for the longer one of CUDA 13 */

    must(cudart.cudaPointerGetAttributes(attributes, pointer));
    ok(attributes->type == type, "memory of type %d, not %d\n", attributes->type, type);
}

START_TEST(pinned)
{
    unsigned int *pinned, *mapped, *heap = allocate(VALUE_COUNT, sizeof(*heap));

    load_cudart_with_kernels();
    must(cudart.cudaMallocHost((void **)&pinned, VALUES_SIZE));
    expect_memory_type(pinned, cudaMemoryTypeHost);
    fill_values(pinned);
    launch_step(&cudart, pinned, 1, NULL);
    must(cudart.cudaDeviceSynchronize());
    expect_steps("allocated", pinned, ADDENDS(1));
    must(cudart.cudaFreeHost(pinned));

    fill_values(heap);
    must(cudart.cudaHostRegister(heap, VALUES_SIZE, cudaHostRegisterMapped));
    expect_memory_type(heap, cudaMemoryTypeHost);
    must(cudart.cudaHostGetDevicePointer((void **)&mapped, heap, 0));
    launch_step(&cudart, mapped, 2, NULL);
    must(cudart.cudaDeviceSynchronize());
    expect_steps("registered", heap, ADDENDS(2));
    must(cudart.cudaHostUnregister(heap));
    expect_memory_type(heap, cudaMemoryTypeUnregistered);
    free(heap);
}

START_TEST(managed)
{
    unsigned int *values;

    load_cudart_with_kernels();
    must(cudart.cudaMallocManaged((void **)&values, VALUES_SIZE, cudaMemAttachGlobal));
    expect_memory_type(values, cudaMemoryTypeManaged);
    fill_values(values);
    launch_step(&cudart, values, 1, NULL);
    must(cudart.cudaDeviceSynchronize());
    step_on_host(values, 2);
    launch_step(&cudart, values, 3, NULL);
    must(cudart.cudaDeviceSynchronize());
    expect_steps("values", values, ADDENDS(1, 2, 3));
    must(cudart.cudaFree(values));
}

START_TEST(textures)
{
    enum
    {
        WIDTH = 64,
        HEIGHT = 16,
        TEXELS = WIDTH * HEIGHT,
    };
    const struct cudaChannelFormatDesc format = {32, 0, 0, 0, cudaChannelFormatKindFloat};
    const struct cudaTextureDesc sampling = {.addressMode = {cudaAddressModeClamp, cudaAddressModeClamp},
                                             .filterMode = cudaFilterModeLinear};
    struct cudaResourceDesc resource = {.resType = cudaResourceTypeArray};
    /* Halfway between two texels, a weight that the hardware holds exactly. */
    float x_offset = 1, texels[TEXELS], samples[TEXELS], *device;
    double expected[TEXELS];
    cudaTextureObject_t texture;
    void *arguments[] = {&device, &texture, &x_offset};

    for (int i = 0; i < TEXELS; i++) texels[i] = (float)(i * 37 % 101);
    for (int i = 0; i < TEXELS; i++) expected[i] = (texels[i] + texels[(i + 1) % WIDTH ? i + 1 : i]) / 2.0;

    load_cudart_with_kernels();
    must(cudart.cudaMallocArray(&resource.res.array.array, &format, WIDTH, HEIGHT, 0));
    must(cudart.cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels, WIDTH * sizeof(float),
                                    WIDTH * sizeof(float), HEIGHT, cudaMemcpyHostToDevice));
    must(cudart.cudaCreateTextureObject(&texture, &resource, &sampling, NULL));
    must(cudart.cudaMalloc((void **)&device, sizeof(samples)));
    must(cudart.cudaLaunchKernel(&sample_kernel, (dim3){HEIGHT, 1, 1}, (dim3){WIDTH, 1, 1}, arguments, 0,
                                 NULL));
    download(samples, device, sizeof(samples));
    expect_close("samples", samples, expected, TEXELS, 0);
    observe_bytes("samples", samples, sizeof(samples));
    must(cudart.cudaDestroyTextureObject(texture));
    must(cudart.cudaFreeArray(resource.res.array.array));
}
