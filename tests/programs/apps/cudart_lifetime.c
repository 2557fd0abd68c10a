/* Starting a runtime, resetting it, and sharing a process with another. */

#include <string.h>

#include "kernels.h"

/* Runs no device code, so that the mock driver can serve it. */
START_TEST(start)
{
    unsigned int sent[VALUE_COUNT], received[VALUE_COUNT] = {0};
    int count = 0, version = 0;
    void *device;

    load_cudart();
    must(cudart.cudaGetDeviceCount(&count));
    ok(count > 0, "%d devices\n", count);
    observe("devices = %d", count);
    must(cudart.cudaRuntimeGetVersion(&version));
    observe("runtime version = %d", version);
    must(cudart.cudaDriverGetVersion(&version));
    observe("driver version = %d", version);

    fill_values(sent);
    device = upload(sent, VALUES_SIZE);
    download(received, device, VALUES_SIZE);
    ok(!memcmp(sent, received, VALUES_SIZE), "the copy came back changed\n");
    must(cudart.cudaFree(device));
    must(cudart.cudaDeviceReset());
}

START_TEST(properties)
{
    /* Release 12 renamed the call and lengthened the structure. The fields read here did not move. */
    cudaError_t (*get_properties)(struct cudaDeviceProp *, int);
    struct cudaDeviceProp properties = {0};
    size_t free_bytes, total;
    int major;

    load_cudart();
    if (!(get_properties = library_symbol(cudart.library, "cudaGetDeviceProperties_v2")))
        get_properties = required_symbol(cudart.library, "cudaGetDeviceProperties");
    must(get_properties(&properties, 0));
    must(cudart.cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
    must(cudart.cudaMemGetInfo(&free_bytes, &total));
    ok(properties.major == major, "major version %d, but the attribute is %d\n", properties.major, major);
    ok(properties.totalGlobalMem == total, "%zu bytes, but cudaMemGetInfo has %zu\n",
       properties.totalGlobalMem, total);
    observe("device = %s, sm_%d%d, %zu bytes", properties.name, properties.major, properties.minor, total);
    observe_bytes("uuid", &properties.uuid, sizeof(properties.uuid));
}

START_TEST(reset)
{
    static const unsigned int bias = 100;

    load_cudart_with_kernels();
    for (unsigned int round = 1; round <= 3; round++)
    {
        unsigned int *values = new_device_values();
        char name[32];
        void *pinned;

        /* The first step would show a bias that outlived the reset. */
        launch_step(&cudart, values, round, NULL);
        must(cudart.cudaMemcpyToSymbol(&step_bias, &bias, sizeof(bias), 0, cudaMemcpyHostToDevice));
        launch_step(&cudart, values, round, NULL);
        snprintf(name, sizeof(name), "round %u", round);
        expect_device_steps(name, values, ADDENDS(round, round + bias));

        /* Both allocations are left for the reset to free. */
        must(cudart.cudaMallocHost(&pinned, VALUES_SIZE));
        must(cudart.cudaDeviceReset());
    }
}

START_TEST(two_runtimes)
{
    int version, other_version;
    struct runtime other;

    load_cudart_with_kernels();
    load_runtime(&other, required_variable("NVCUDA_TEST_OTHER_CUDART"), false);
    register_kernels(&other);
    must(cudart.cudaRuntimeGetVersion(&version));
    must(other.cudaRuntimeGetVersion(&other_version));
    ok(version != other_version, "both runtimes are %d\n", version);
    observe("versions = %d and %d", version, other_version);

    /* The two runtimes share the primary context, so a reset by one must make both load their code again. */
    for (int round = 0; round < 2; round++)
    {
        unsigned int *values = new_device_values();

        launch_step(&other, values, 1, NULL);
        launch_step(&cudart, values, 2, NULL);
        launch_step(&other, values, 3, NULL);
        expect_device_steps(round ? "after the reset" : "before the reset", values, ADDENDS(1, 2, 3));
        must(other.cudaFree(values));
        must(cudart.cudaDeviceReset());
    }
}
