// The device code of the runtime's tests; see kernels.h.

__constant__ unsigned int step_bias;

extern "C" __global__ void step(unsigned int *values, unsigned int addend)
{
    unsigned int *value = values + blockIdx.x * blockDim.x + threadIdx.x;

    *value = *value * 3 + addend + step_bias;
}

extern "C" __global__ void sample(float *out, cudaTextureObject_t texture, float x_offset)
{
    out[blockIdx.x * blockDim.x + threadIdx.x] =
        tex2D<float>(texture, threadIdx.x + x_offset, blockIdx.x + 0.5f);
}
