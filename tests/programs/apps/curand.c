/* cuRAND: seeded sequences from the GPU, beside those of the library's host generator. */

#include <math.h>
#include <string.h>

#include "common/runtime.h"

#define CURAND_RNG_PSEUDO_XORWOW 101
#define COUNT 65536
/* Wider than 32 bits, so that all of it must arrive. */
#define SEED 0x0123456789abcdef

static int (*curandCreateGenerator)(void **generator, int type);
static int (*curandCreateGeneratorHost)(void **generator, int type);
static int (*curandSetPseudoRandomGeneratorSeed)(void *generator, unsigned long long seed);
static int (*curandGenerate)(void *generator, unsigned int *out, size_t count);
static int (*curandGenerateNormal)(void *generator, float *out, size_t count, float mean, float deviation);
static int (*curandDestroyGenerator)(void *generator);

static void test_integers(void *generator, void *device)
{
    static unsigned int actual[COUNT], expected[COUNT];
    void *host_generator;

    must(curandCreateGeneratorHost(&host_generator, CURAND_RNG_PSEUDO_XORWOW));
    must(curandSetPseudoRandomGeneratorSeed(host_generator, SEED));
    must(curandGenerate(host_generator, expected, COUNT));
    must(curandDestroyGenerator(host_generator));

    must(curandGenerate(generator, device, COUNT));
    download(actual, device, sizeof(actual));
    ok(!memcmp(actual, expected, sizeof(actual)), "the GPU's sequence begins with %u, the host's with %u\n",
       actual[0], expected[0]);
    observe_bytes("integers", actual, sizeof(actual));
}

static void test_normal_distribution(void *generator, void *device)
{
    const float mean = 3, deviation = 2;
    /* Six standard errors of the mean; that of the deviation is smaller. */
    const double tolerance = 6 * deviation / sqrt(COUNT);
    static float values[COUNT];
    double sum = 0, squares = 0;

    must(curandGenerateNormal(generator, device, COUNT, mean, deviation));
    download(values, device, sizeof(values));
    for (int i = 0; i < COUNT; i++)
    {
        sum += values[i];
        squares += (values[i] - mean) * (values[i] - mean);
    }
    ok(fabs(sum / COUNT - mean) < tolerance, "the mean is %g\n", sum / COUNT);
    ok(fabs(sqrt(squares / COUNT) - deviation) < tolerance, "the deviation is %g\n", sqrt(squares / COUNT));
    observe_bytes("normal", values, sizeof(values));
}

START_TEST(curand)
{
    void *library = open_library(required_variable("NVCUDA_TEST_CURAND")), *generator, *device;

    LOAD_FUNCTION(library, curandCreateGenerator);
    LOAD_FUNCTION(library, curandCreateGeneratorHost);
    LOAD_FUNCTION(library, curandSetPseudoRandomGeneratorSeed);
    LOAD_FUNCTION(library, curandGenerate);
    LOAD_FUNCTION(library, curandGenerateNormal);
    LOAD_FUNCTION(library, curandDestroyGenerator);
    load_cudart();
    must(cudart.cudaMalloc(&device, COUNT * sizeof(float)));
    must(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_XORWOW));
    must(curandSetPseudoRandomGeneratorSeed(generator, SEED));
    test_integers(generator, device);
    test_normal_distribution(generator, device);
    must(curandDestroyGenerator(generator));
}
