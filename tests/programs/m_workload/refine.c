/* M's refinement of one item, in M's manner: the default stream, synchronous copies, short-lived
 * allocations, PTX-only code, 3D textures, batched FFTs, and a kernel that reads pinned memory. */

#include <string.h>

#include "common/module.h"
#include "refine.h"
#include "steps.h"

#define BLOCK_THREADS 128

struct texture
{
    cudaArray_t array;
    cudaTextureObject_t object;
};

struct volume
{
    struct texture re, im;
};

static const struct device_symbol split_complex = {"split_complex", 0};
static const struct device_symbol subtract_slice = {"subtract_slice", 0};
static struct refinement data;

static void launch(const struct device_symbol *kernel, unsigned int blocks, void **arguments)
{
    must(cudart.cudaLaunchKernel(kernel, (dim3){blocks, 1, 1}, (dim3){BLOCK_THREADS, 1, 1}, arguments, 0,
                                 NULL));
}

static float *device_floats(size_t count)
{
    void *device;

    must(cudart.cudaMalloc(&device, count * sizeof(float)));
    return device;
}

static struct texture create_texture(float *device)
{
    const struct cudaChannelFormatDesc format = {32, 0, 0, 0, cudaChannelFormatKindFloat};
    const struct cudaTextureDesc sampling = {
        .addressMode = {cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp},
        .filterMode = cudaFilterModePoint};
    struct cudaResourceDesc resource = {.resType = cudaResourceTypeArray};
    struct cudaMemcpy3DParms copy = {.srcPtr = {device, ROW * sizeof(float), ROW, BOX},
                                     .extent = {ROW, BOX, BOX},
                                     .kind = cudaMemcpyDeviceToDevice};
    struct texture texture;

    must(cudart.cudaMalloc3DArray(&texture.array, &format, copy.extent, 0));
    copy.dstArray = resource.res.array.array = texture.array;
    must(cudart.cudaMemcpy3D(&copy));
    must(cudart.cudaCreateTextureObject(&texture.object, &resource, &sampling, NULL));
    return texture;
}

static void destroy_texture(struct texture texture)
{
    must(cudart.cudaDestroyTextureObject(texture.object));
    must(cudart.cudaFreeArray(texture.array));
}

static struct volume create_volume(int index)
{
    float *signal = upload(data.volumes[index], sizeof(data.volumes[index]));
    float *spectrum = device_floats(VOLUME_TERMS * 2);
    float *re = device_floats(VOLUME_TERMS), *im = device_floats(VOLUME_TERMS);
    struct fft fft = plan_fft(VOLUME_SHAPE);
    struct volume volume;

    run_forward_fft(fft, signal, spectrum);
    download(data.volume_spectra[index], spectrum, sizeof(data.volume_spectra[index]));
    launch(&split_complex, VOLUME_TERMS / BLOCK_THREADS, (void *[]){&spectrum, &re, &im});
    volume.re = create_texture(re);
    volume.im = create_texture(im);
    destroy_fft(fft);
    must(cudart.cudaFree(signal));
    must(cudart.cudaFree(spectrum));
    must(cudart.cudaFree(re));
    must(cudart.cudaFree(im));
    return volume;
}

/* Returns the tilt's spectra in pinned memory. */
static float *transform_tilt(int tilt, struct fft fft)
{
    const size_t size = sizeof(data.image_spectra[tilt]);
    float *images = upload(data.images[tilt], sizeof(data.images[tilt]));
    float *spectra = device_floats(size / sizeof(float)), *pinned;

    must(cudart.cudaMallocHost((void **)&pinned, size));
    run_forward_fft(fft, images, spectra);
    download(pinned, spectra, size);
    memcpy(data.image_spectra[tilt], pinned, size);
    run_inverse_fft(fft, spectra, images);
    download(data.restored_images[tilt], images, sizeof(data.restored_images[tilt]));
    must(cudart.cudaFree(images));
    must(cudart.cudaFree(spectra));
    return pinned;
}

static void compare_tilt(int tilt, float *spectra, float *weights, struct volume *volumes, void *counts)
{
    float *residuals = device_floats(ARRAY_SIZE(data.residuals[tilt]));
    unsigned long long first_count = tilt * PARTICLES;
    struct slice *slice = &data.slices[tilt];
    long long particle_stride = IMAGE_TERMS;
    unsigned char weight_period = WEIGHTS;
    unsigned int elements = IMAGE_TERMS;
    int row = ROW;
    /* clang-format off */
    void *arguments[22] = {
        &spectra, &weights, &residuals, &counts,
        &volumes[0].re.object, &volumes[0].im.object, &volumes[1].re.object, &volumes[1].im.object,
        &slice->rotation, &row, &elements, &slice->conjugation, &slice->shift, &slice->scale, &slice->bias,
        &slice->radius, &slice->centre, &particle_stride, &slice->blend, &weight_period, &slice->depth_step,
        &first_count};
    /* clang-format on */

    launch(&subtract_slice, PARTICLES, arguments);
    download(data.residuals[tilt], residuals, sizeof(data.residuals[tilt]));
    expect_status(cudart.cudaStreamQuery(NULL), cudaSuccess);
    must(cudart.cudaFree(residuals));
}

static void refine(void)
{
    float *spectra[TILTS], *weights;
    struct volume volumes[VOLUMES];
    struct fft fft;
    void *counts;

    for (int i = 0; i < VOLUMES; i++) volumes[i] = create_volume(i);
    fft = plan_fft(TILT_SHAPE);
    for (int tilt = 0; tilt < TILTS; tilt++) spectra[tilt] = transform_tilt(tilt, fft);
    destroy_fft(fft);

    must(cudart.cudaMallocHost((void **)&weights, sizeof(data.weights)));
    memcpy(weights, data.weights, sizeof(data.weights));
    must(cudart.cudaMalloc(&counts, sizeof(data.counts)));
    must(cudart.cudaMemset(counts, 0, sizeof(data.counts)));
    for (int tilt = 0; tilt < TILTS; tilt++) compare_tilt(tilt, spectra[tilt], weights, volumes, counts);
    download(data.counts, counts, sizeof(data.counts));

    must(cudart.cudaFree(counts));
    must(cudart.cudaFreeHost(weights));
    for (int tilt = 0; tilt < TILTS; tilt++) must(cudart.cudaFreeHost(spectra[tilt]));
    for (int i = 0; i < VOLUMES; i++)
    {
        destroy_texture(volumes[i].re);
        destroy_texture(volumes[i].im);
    }
}

START_TEST(refine)
{
    static const struct device_symbol *const kernels[] = {&split_complex, &subtract_slice, NULL};

    load_cudart();
    load_cufft();
    register_module(&cudart, kernels);
    fill_refinement(&data);
    time_step("refine", refine);
    check_refinement(&data);
}
