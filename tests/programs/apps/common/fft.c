/* The cuFFT half of fft.h. */

#include "checks.h"
#include "fft.h"
#include "inputs.h"

enum
{
    CUFFT_R2C = 0x2a,
    CUFFT_C2R = 0x2c,
};

static int (*cufftPlanMany)(int *plan, int rank, const int *sizes, int *in_layout, int in_stride,
                            int in_distance, int *out_layout, int out_stride, int out_distance, int type,
                            int batch);
static int (*cufftExecR2C)(int plan, float *in, float *out);
static int (*cufftExecC2R)(int plan, float *in, float *out);
static int (*cufftDestroy)(int plan);

void load_cufft(void)
{
    void *library = open_library(required_variable("NVCUDA_TEST_CUFFT"));

    LOAD_FUNCTION(library, cufftPlanMany);
    LOAD_FUNCTION(library, cufftExecR2C);
    LOAD_FUNCTION(library, cufftExecC2R);
    LOAD_FUNCTION(library, cufftDestroy);
}

static int plan(const struct fft_shape *shape, int type)
{
    int handle;

    must(cufftPlanMany(&handle, shape->rank, shape->sizes, NULL, 1, 0, NULL, 1, 0, type, shape->batch));
    return handle;
}

struct fft plan_fft(const struct fft_shape *shape)
{
    struct fft fft;

    fft.forward = plan(shape, CUFFT_R2C);
    fft.inverse = plan(shape, CUFFT_C2R);
    return fft;
}

void destroy_fft(struct fft fft)
{
    must(cufftDestroy(fft.forward));
    must(cufftDestroy(fft.inverse));
}

void run_forward_fft(struct fft fft, float *signal, float *spectrum)
{
    must(cufftExecR2C(fft.forward, signal, spectrum));
}

void run_inverse_fft(struct fft fft, float *spectrum, float *signal)
{
    must(cufftExecC2R(fft.inverse, spectrum, signal));
}
