// The device code of the runtime's tests; see kernels.h.

__constant__ unsigned int step_bias;

extern "C" __global__ void step(unsigned int *values, unsigned int addend)
{
    unsigned int *value = values + blockIdx.x * blockDim.x + threadIdx.x;

    if (!values) __trap();
    *value = *value * 3 + addend + step_bias;
}

extern "C" __global__ void sample(float *out, cudaTextureObject_t texture, float x_offset)
{
    out[blockIdx.x * blockDim.x + threadIdx.x] =
        tex2D<float>(texture, threadIdx.x + x_offset, blockIdx.x + 0.5f);
}

extern "C" __global__ void print_shape()
{
    if (blockIdx.x + blockIdx.y + blockIdx.z + threadIdx.x + threadIdx.y + threadIdx.z == 0)
        printf("grid %u %u %u, block %u %u %u\n", gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y,
               blockDim.z);
}
