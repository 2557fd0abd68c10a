/* cuBLAS: a matrix product with a transposed operand. */

#include "common/runtime.h"

enum
{
    CUBLAS_OP_N,
    CUBLAS_OP_T,
};

enum
{
    ROWS = 192,
    COLUMNS = 160,
    DEPTH = 224,
};

/* Each of a sum's 224 additions may round by 6e-8 of it. */
#define TOLERANCE 2e-5

START_TEST(cublas)
{
    static float a[DEPTH][ROWS], b[DEPTH][COLUMNS], c[COLUMNS * ROWS];
    static double expected[COLUMNS * ROWS];
    const float alpha = 1.5f, beta = -0.25f;
    int (*cublasCreate_v2)(void **handle);
    int (*cublasSgemm_v2)(void *handle, int a_op, int b_op, int m, int n, int k, const float *alpha,
                          const float *a, int lda, const float *b, int ldb, const float *beta, float *c,
                          int ldc);
    int (*cublasDestroy_v2)(void *handle);
    void *library = open_library(required_variable("NVCUDA_TEST_CUBLAS")), *handle;
    float *device_a, *device_b, *device_c;

    LOAD_FUNCTION(library, cublasCreate_v2);
    LOAD_FUNCTION(library, cublasSgemm_v2);
    LOAD_FUNCTION(library, cublasDestroy_v2);
    for (int k = 0; k < DEPTH; k++)
    {
        fill_with_noise(a[k], ROWS, 1000 + k);
        fill_with_noise(b[k], COLUMNS, 7919 * k);
    }
    fill_with_noise(c, ARRAY_SIZE(c), 3);
    for (size_t i = 0; i < ARRAY_SIZE(c); i++)
    {
        expected[i] = (double)beta * c[i];
        for (int k = 0; k < DEPTH; k++) expected[i] += (double)alpha * a[k][i % ROWS] * b[k][i / ROWS];
    }

    load_cudart();
    device_a = upload(a, sizeof(a));
    device_b = upload(b, sizeof(b));
    device_c = upload(c, sizeof(c));
    must(cublasCreate_v2(&handle));
    must(cublasSgemm_v2(handle, CUBLAS_OP_N, CUBLAS_OP_T, ROWS, COLUMNS, DEPTH, &alpha, device_a, ROWS,
                        device_b, COLUMNS, &beta, device_c, ROWS));
    download(c, device_c, sizeof(c));
    expect_close("product", c, expected, ARRAY_SIZE(c), TOLERANCE);
    observe_bytes("product", c, sizeof(c));
    must(cublasDestroy_v2(handle));
}
