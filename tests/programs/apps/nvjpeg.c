/* nvJPEG: it encodes a picture, which one back end then decodes in each of the three ways that the API has.
 */

#include <string.h>

#include "common/runtime.h"

#define WIDTH 320
#define HEIGHT 240
#define PITCH (3 * (size_t)WIDTH)
#define BYTES (PITCH * HEIGHT)
/* The GPU decodes the Huffman codes only of a batch of more than 100. */
#define BATCH 120
#define MAX_MEAN_ERROR 3

#define NVJPEG_INTERLEAVED_RGB 5
#define NVJPEG_CSS_420 2
#define NVJPEG_STATUS_ARCH_MISMATCH 7
#define NVJPEG_BACKEND_HARDWARE 3

struct image
{
    unsigned char *channel[4];
    size_t pitch[4];
};

/* clang-format off */
#define FUNCTIONS(X) \
    X(CreateSimple, void **handle) \
    X(CreateEx, int backend, void *device_allocator, void *pinned_allocator, unsigned int flags, void **handle) \
    X(Destroy, void *handle) \
    X(GetHardwareDecoderInfo, void *handle, unsigned int *engines, unsigned int *cores) \
    X(JpegStateCreate, void *handle, void **state) \
    X(JpegStateDestroy, void *state) \
    X(EncoderStateCreate, void *handle, void **state, cudaStream_t) \
    X(EncoderParamsCreate, void *handle, void **params, cudaStream_t) \
    X(EncoderParamsSetSamplingFactors, void *params, int sampling, cudaStream_t) \
    X(EncodeImage, void *handle, void *state, void *params, const struct image *, int format, int width, \
      int height, cudaStream_t) \
    X(EncodeRetrieveBitstream, void *handle, void *state, unsigned char *file, size_t *size, cudaStream_t) \
    X(Decode, void *handle, void *state, const unsigned char *file, size_t size, int format, struct image *, \
      cudaStream_t) \
    X(DecodeBatchedInitialize, void *handle, void *state, int count, int threads, int format) \
    X(DecodeBatched, void *handle, void *state, const unsigned char *const *files, const size_t *sizes, \
      struct image *, cudaStream_t) \
    X(DecoderCreate, void *handle, int backend, void **decoder) \
    X(DecoderStateCreate, void *handle, void *decoder, void **state) \
    X(BufferPinnedCreate, void *handle, void *allocator, void **buffer) \
    X(BufferDeviceCreate, void *handle, void *allocator, void **buffer) \
    X(StateAttachPinnedBuffer, void *state, void *buffer) \
    X(StateAttachDeviceBuffer, void *state, void *buffer) \
    X(JpegStreamCreate, void *handle, void **parsed) \
    X(JpegStreamParse, void *handle, const unsigned char *file, size_t size, int save_metadata, int save_file, \
      void *parsed) \
    X(DecodeParamsCreate, void *handle, void **params) \
    X(DecodeParamsSetOutputFormat, void *params, int format) \
    X(DecodeJpeg, void *handle, void *decoder, void *state, void *parsed, struct image *, void *params, \
      cudaStream_t)
/* clang-format on */

static struct
{
#define X(name, ...) int (*(name))(__VA_ARGS__);
    FUNCTIONS(X)
#undef X
} nvjpeg;

static unsigned char picture[BYTES], jpeg[BYTES];
static size_t jpeg_size = sizeof(jpeg);
static struct image outputs[BATCH];

static void load_nvjpeg(void)
{
    void *library = open_library(required_variable("NVCUDA_TEST_NVJPEG"));

#define X(name, ...) nvjpeg.name = required_symbol(library, "nvjpeg" #name);
    FUNCTIONS(X)
#undef X
}

static void encode_picture(void)
{
    struct image source = {.pitch = {PITCH}};
    void *handle, *state, *params;

    for (size_t i = 0; i < BYTES; i++)
    {
        size_t x = i % PITCH / 3, y = i / PITCH,
               colour[] = {x * 255 / WIDTH, y, x * y * 255 / WIDTH / HEIGHT};

        picture[i] = colour[i % 3];
    }
    source.channel[0] = upload(picture, BYTES);
    must(nvjpeg.CreateSimple(&handle));
    must(nvjpeg.EncoderStateCreate(handle, &state, NULL));
    must(nvjpeg.EncoderParamsCreate(handle, &params, NULL));
    must(nvjpeg.EncoderParamsSetSamplingFactors(params, NVJPEG_CSS_420, NULL));
    must(nvjpeg.EncodeImage(handle, state, params, &source, NVJPEG_INTERLEAVED_RGB, WIDTH, HEIGHT, NULL));
    must(cudart.cudaDeviceSynchronize());
    must(nvjpeg.EncodeRetrieveBitstream(handle, state, jpeg, &jpeg_size, NULL));
    must(cudart.cudaDeviceSynchronize());
    observe_bytes("encoded", jpeg, jpeg_size);
}

/* Also clears the outputs, so that the next way of decoding must write them again. */
static void check_outputs(const char *way, size_t count)
{
    static unsigned char first[BYTES], other[BYTES];
    double error = 0;

    must(cudart.cudaDeviceSynchronize());
    for (size_t i = 0; i < count; i++)
    {
        download(i ? other : first, outputs[i].channel[0], BYTES);
        must(cudart.cudaMemset(outputs[i].channel[0], 0, BYTES));
        if (i) ok(!memcmp(first, other, BYTES), "%s: picture %zu differs from the first\n", way, i);
    }
    must(cudart.cudaDeviceSynchronize());
    for (size_t i = 0; i < BYTES; i++) error += abs(first[i] - picture[i]);
    ok(error / BYTES < MAX_MEAN_ERROR, "%s: the mean error is %g\n", way, error / BYTES);
    observe_bytes(way, first, BYTES);
}

static void decode_single(void *handle)
{
    void *state;

    must(nvjpeg.JpegStateCreate(handle, &state));
    expect_status(nvjpeg.Decode(handle, state, jpeg, jpeg_size, NVJPEG_INTERLEAVED_RGB, outputs, NULL), 0);
    check_outputs("single", 1);
    must(nvjpeg.JpegStateDestroy(state));
}

static void decode_batch(void *handle)
{
    const unsigned char *files[BATCH];
    size_t sizes[BATCH];
    void *state;

    for (size_t i = 0; i < BATCH; i++)
    {
        files[i] = jpeg;
        sizes[i] = jpeg_size;
    }
    must(nvjpeg.JpegStateCreate(handle, &state));
    must(nvjpeg.DecodeBatchedInitialize(handle, state, BATCH, 1, NVJPEG_INTERLEAVED_RGB));
    expect_status(nvjpeg.DecodeBatched(handle, state, files, sizes, outputs, NULL), 0);
    check_outputs("batched", BATCH);
    must(nvjpeg.JpegStateDestroy(state));
}

/* NVIDIA calls this the decoupled API. */
static void decode_parsed(void *handle, int backend)
{
    void *decoder, *state, *pinned, *device, *parsed, *params;

    must(nvjpeg.DecoderCreate(handle, backend, &decoder));
    must(nvjpeg.DecoderStateCreate(handle, decoder, &state));
    must(nvjpeg.BufferPinnedCreate(handle, NULL, &pinned));
    must(nvjpeg.BufferDeviceCreate(handle, NULL, &device));
    must(nvjpeg.StateAttachPinnedBuffer(state, pinned));
    must(nvjpeg.StateAttachDeviceBuffer(state, device));
    must(nvjpeg.JpegStreamCreate(handle, &parsed));
    must(nvjpeg.JpegStreamParse(handle, jpeg, jpeg_size, 0, 0, parsed));
    must(nvjpeg.DecodeParamsCreate(handle, &params));
    must(nvjpeg.DecodeParamsSetOutputFormat(params, NVJPEG_INTERLEAVED_RGB));
    expect_status(nvjpeg.DecodeJpeg(handle, decoder, state, parsed, outputs, params, NULL), 0);
    check_outputs("decoupled", 1);
    must(nvjpeg.JpegStateDestroy(state));
}

static int chosen_backend(void)
{
    static const char *const names[] = {"default", "hybrid", "gpu_hybrid", "hardware"};
    char **argv;
    int argc = winetest_get_mainargs(&argv), backend = 0;

    while (argc > 2 && backend < (int)ARRAY_SIZE(names) && strcmp(names[backend], argv[2]) != 0) backend++;
    require(backend < (int)ARRAY_SIZE(names), "%s is no back end\n", argv[2]);
    return backend;
}

/* nvjpeg [BACKEND] */
START_TEST(nvjpeg)
{
    int backend = chosen_backend(), status;
    void *handle;

    load_nvjpeg();
    load_cudart();
    encode_picture();
    /* Few GPUs have JPEG engines, but both systems must find the same. */
    observe("creating = %d", status = nvjpeg.CreateEx(backend, NULL, NULL, 0, &handle));
    if (status == NVJPEG_STATUS_ARCH_MISMATCH && backend == NVJPEG_BACKEND_HARDWARE) return;
    must(status);
    for (size_t i = 0; i < BATCH; i++)
    {
        outputs[i].pitch[0] = PITCH;
        must(cudart.cudaMalloc((void **)&outputs[i].channel[0], BYTES));
    }
    decode_single(handle);
    decode_batch(handle);
    decode_parsed(handle, backend);
    must(nvjpeg.Destroy(handle));
}

/* Starting needs no kernel. nvJPEG counts the engines through nvcuvid.dll's private table. */
START_TEST(nvjpeg_start)
{
    unsigned int engines = 0, cores = 0;
    void *handle;
    int status;

    load_nvjpeg();
    must(nvjpeg.CreateSimple(&handle));
    status = nvjpeg.GetHardwareDecoderInfo(handle, &engines, &cores);
    observe("engines = %d, %u of %u cores", status, engines, cores);
    printf("%u JPEG engines\n", engines);
    expect_status(nvjpeg.Destroy(handle), 0);
}
