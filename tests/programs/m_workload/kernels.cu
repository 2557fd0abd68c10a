// The device code of the refinement. refine_reference.c says the same for the host.

#include "geometry.h"

extern "C" __global__ void split_complex(const float2 *values, float *re, float *im)
{
    unsigned int i = blockIdx.x * blockDim.x + threadIdx.x;

    re[i] = values[i].x;
    im[i] = values[i].y;
}

// One block for each particle: its spectrum, less a slice through a blend of two volumes.
// Like M's kernel it has 22 arguments of many sizes, and reads host memory through the first two.
extern "C" __global__ void subtract_slice(const float2 *spectra, const float *weights, float2 *residuals,
                                          unsigned int *counts, cudaTextureObject_t first_re,
                                          cudaTextureObject_t first_im, cudaTextureObject_t second_re,
                                          cudaTextureObject_t second_im, matrix rotation, int row,
                                          unsigned int elements, char conjugation, float2 shift, float scale,
                                          double bias, short radius, int3 centre, long long particle_stride,
                                          float blend, unsigned char weight_period, float depth_step,
                                          unsigned long long first_count)
{
    for (unsigned int i = threadIdx.x; i < elements; i += blockDim.x)
    {
        int x = (int)i % row, y = (int)i / row - BOX / 2;
        long long at = blockIdx.x * particle_stride + i;
        float2 value = spectra[at];

        if (x * x + y * y < radius * radius)
        {
            float point[3] = {x + shift.x, y + shift.y, blockIdx.x * depth_step};
            float texel[3] = {(float)centre.x, (float)centre.y, (float)centre.z};
            float weight = scale * weights[i % weight_period];

            for (int axis = 0; axis < 3; axis++)
                for (int k = 0; k < 3; k++) texel[axis] += rotation.rows[axis][k] * point[k];
            value.x -= weight * (tex3D<float>(first_re, texel[0], texel[1], texel[2]) +
                                 blend * tex3D<float>(second_re, texel[0], texel[1], texel[2]));
            value.y -= conjugation * weight *
                       (tex3D<float>(first_im, texel[0], texel[1], texel[2]) +
                        blend * tex3D<float>(second_im, texel[0], texel[1], texel[2]));
            atomicAdd(&counts[first_count + blockIdx.x], 1u);
        }
        value.x += (float)bias;
        residuals[at] = value;
    }
}
