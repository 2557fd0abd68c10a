/* cuFFT: batched real transforms in two and three dimensions, there and back. */

#include "common/fft.h"
#include "common/runtime.h"

static void test_shape(const char *name, struct fft_shape shape)
{
    size_t signal_size = signal_floats(&shape) * sizeof(float);
    size_t spectrum_size = spectrum_floats(&shape) * sizeof(float);
    float *signal = allocate(signal_size, 1), *result = allocate(spectrum_size, 1);
    float *device_signal, *device_spectrum;
    struct fft fft = plan_fft(&shape);
    char key[64];

    fill_with_noise(signal, signal_floats(&shape), shape.batch);
    device_signal = upload(signal, signal_size);
    device_spectrum = upload(result, spectrum_size);

    run_forward_fft(fft, device_signal, device_spectrum);
    download(result, device_spectrum, spectrum_size);
    snprintf(key, sizeof(key), "%s R2C", name);
    expect_spectrum(key, &shape, signal, result);
    observe_bytes(key, result, spectrum_size);

    must(cudart.cudaMemset(device_signal, 0, signal_size));
    run_inverse_fft(fft, device_spectrum, device_signal);
    download(result, device_signal, signal_size);
    snprintf(key, sizeof(key), "%s C2R", name);
    expect_round_trip(key, &shape, signal, result);
    observe_bytes(key, result, signal_size);

    destroy_fft(fft);
    must(cudart.cudaFree(device_signal));
    must(cudart.cudaFree(device_spectrum));
    free(signal);
    free(result);
}

START_TEST(cufft)
{
    load_cudart();
    load_cufft();
    test_shape("2D", (struct fft_shape){2, {64, 128}, 16});
    test_shape("2D of mixed radix", (struct fft_shape){2, {60, 42}, 5});
    test_shape("3D", (struct fft_shape){3, {16, 32, 48}, 3});
}
