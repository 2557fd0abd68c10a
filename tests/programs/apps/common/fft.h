/* Real transforms on cuFFT, and the same transform on the host to check them. */

#ifndef APPS_FFT_H
#define APPS_FFT_H

#include <stddef.h>

/* Single precision loses a few units of 6e-8 in each of a transform's passes. */
#define FFT_TOLERANCE 1e-5

struct fft_shape
{
    int rank, sizes[3], batch;
};

struct fft
{
    int forward, inverse;
};

/* Floats in the whole batch. A spectrum has two for each complex number. */
size_t signal_floats(const struct fft_shape *shape);
size_t spectrum_floats(const struct fft_shape *shape);

/* Loads the cuFFT that NVCUDA_TEST_CUFFT names. */
void load_cufft(void);
struct fft plan_fft(const struct fft_shape *shape);
void destroy_fft(struct fft fft);
/* On device memory. The inverse is not normalised, and destroys the spectrum. */
void run_forward_fft(struct fft fft, float *signal, float *spectrum);
void run_inverse_fft(struct fft fft, float *spectrum, float *signal);

/* On host memory. */
void expect_spectrum(const char *name, const struct fft_shape *shape, const float *signal,
                     const float *spectrum);
void expect_round_trip(const char *name, const struct fft_shape *shape, const float *signal,
                       const float *restored);

#endif
