/* The throughput of cuFFT and cuBLAS. Each pass prints "NAME SECONDS"; the argument is their number. */

#include "common/fft.h"
#include "common/runtime.h"

#define SIDE 2048
#define CALLS_PER_PASS 100

static float *upload_noise(size_t count)
{
    float *values = allocate(count, sizeof(float)), *device;

    fill_with_noise(values, count, 1);
    device = upload(values, count * sizeof(float));
    free(values);
    return device;
}

static void time_passes(const char *name, void (*call)(void))
{
    char **argv;
    long passes = winetest_get_mainargs(&argv) > 2 ? strtol(argv[2], NULL, 10) : 1;

    while (passes-- > 0)
    {
        double start = seconds_now();

        for (int i = 0; i < CALLS_PER_PASS; i++) call();
        must(cudart.cudaDeviceSynchronize());
        printf("%s %.6f\n", name, seconds_now() - start);
    }
}

static float *input, *output;
static struct fft fft;

static void transform(void)
{
    run_forward_fft(fft, input, output);
}

START_TEST(cufft_speed)
{
    struct fft_shape shape = {2, {512, 512}, 64};

    load_cudart();
    load_cufft();
    fft = plan_fft(&shape);
    input = upload_noise(signal_floats(&shape));
    output = upload_noise(spectrum_floats(&shape));
    time_passes("cufft_speed", transform);
}

static int (*cublasSgemm_v2)(void *handle, int a_op, int b_op, int m, int n, int k, const float *alpha,
                             const float *a, int lda, const float *b, int ldb, const float *beta, float *c,
                             int ldc);
static void *blas;

static void multiply(void)
{
    must(cublasSgemm_v2(blas, 0, 0, SIDE, SIDE, SIDE, &(float){1}, input, SIDE, input, SIDE, &(float){0},
                        output, SIDE));
}

START_TEST(cublas_speed)
{
    void *library = open_library(required_variable("NVCUDA_TEST_CUBLAS"));
    int (*cublasCreate_v2)(void **handle);

    LOAD_FUNCTION(library, cublasCreate_v2);
    LOAD_FUNCTION(library, cublasSgemm_v2);
    load_cudart();
    input = upload_noise(SIDE * SIDE);
    output = upload_noise(SIDE * SIDE);
    must(cublasCreate_v2(&blas));
    time_passes("cublas_speed", multiply);
}
