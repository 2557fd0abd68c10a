/* The host half of fft.h: the transform by its definition, in double precision. */

#include <math.h>

#include "checks.h"
#include "fft.h"
#include "inputs.h"

size_t signal_floats(const struct fft_shape *shape)
{
    size_t count = shape->batch;

    for (int axis = 0; axis < shape->rank; axis++) count *= shape->sizes[axis];
    return count;
}

size_t spectrum_floats(const struct fft_shape *shape)
{
    size_t row = shape->sizes[shape->rank - 1];

    return signal_floats(shape) / row * (row / 2 + 1) * 2;
}

/* Frees the input. Each line of `length` complex numbers, `stride` apart, gives its `kept` lowest terms. */
static double *transform_axis(double *in, size_t blocks, size_t length, size_t kept, size_t stride)
{
    double *out = allocate(blocks * kept * stride, 2 * sizeof(*out));

    for (size_t term = 0; term < kept; term++)
        for (size_t at = 0; at < length; at++)
        {
            double angle = -2 * M_PI * (double)(term * at % length) / (double)length;
            double re = cos(angle), im = sin(angle);

            for (size_t block = 0; block < blocks; block++)
            {
                const double *from = in + (block * length + at) * stride * 2;
                double *to = out + (block * kept + term) * stride * 2;

                for (size_t i = 0; i < stride * 2; i += 2)
                {
                    to[i] += from[i] * re - from[i + 1] * im;
                    to[i + 1] += from[i] * im + from[i + 1] * re;
                }
            }
        }
    free(in);
    return out;
}

void expect_spectrum(const char *name, const struct fft_shape *shape, const float *signal,
                     const float *spectrum)
{
    size_t blocks = signal_floats(shape), stride = 1;
    double *expected = allocate(blocks, 2 * sizeof(*expected));

    for (size_t i = 0; i < blocks; i++) expected[2 * i] = signal[i];
    for (int axis = shape->rank - 1; axis >= 0; axis--)
    {
        size_t length = shape->sizes[axis], kept = axis == shape->rank - 1 ? length / 2 + 1 : length;

        blocks /= length;
        expected = transform_axis(expected, blocks, length, kept, stride);
        stride *= kept;
    }
    expect_close(name, spectrum, expected, spectrum_floats(shape), FFT_TOLERANCE);
    free(expected);
}

void expect_round_trip(const char *name, const struct fft_shape *shape, const float *signal,
                       const float *restored)
{
    size_t count = signal_floats(shape);
    double *expected = allocate(count, sizeof(*expected));

    for (size_t i = 0; i < count; i++) expected[i] = (double)signal[i] * (double)count / shape->batch;
    expect_close(name, restored, expected, count, FFT_TOLERANCE);
    free(expected);
}
