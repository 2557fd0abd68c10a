/* Windows scenarios for the video libraries and OptiX. It imports all three, as plug-ins do. */

#include "scenarios.h"

#include "nvcuda/nvcuvid_api.h"
#include "nvcuda/nvenc_api.h"
#include "nvcuda/optix_api.h"

START_TEST(first_calls)
{
    NV_ENCODE_API_FUNCTION_LIST encoder = {.version = NV_ENCODE_API_FUNCTION_LIST_VER};
    CUVIDDECODECAPS caps = {.eCodecType = cudaVideoCodec_H264, .eChromaFormat = cudaVideoChromaFormat_420};
    void *optix[48];

    if (!start_cuda()) return;
    printf("caps = %d\n", cuvidGetDecoderCaps(&caps));
    printf("state = %d\n", cuvidGetVideoSourceState(NULL));
    printf("version = %d\n", NvEncodeAPIGetMaxSupportedVersion(&(uint32_t){0}));
    printf("instance = %d\n", NvEncodeAPICreateInstance(&encoder));
    printf("table = %d\n", optixQueryFunctionTable(87, 0, NULL, NULL, optix, sizeof(optix)));
    printf("CUDA = %d\n", cuCtxSynchronize());
}

START_TEST(windows_only)
{
    static const char *const names[][2] = {
        {"nvcuvid.dll", "cuvidGetVideoFrameSurface"}, {"nvcuvid.dll", "CreateEncoderInterface"},
        {"nvcuvid.dll", "__std_1U4S4U_X02"},          {"nvcuvid.dll", "__std_4U4S4U_X04"},
        {"nvEncodeAPI64.dll", "NvToolGetInterface"},  {"nvoptix.dll", "rtGetSymbolTable"}};
    char path[MAX_PATH];

    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
    {
        /* OptiX's own loader builds the path in this way. */
        sprintf(path + GetSystemDirectoryA(path, sizeof(path)), "\\%s", names[i][0]);
        printf("%s = %d\n", names[i][1],
               ((int (*)(void *, ...))library_symbol(open_library(path), names[i][1]))(NULL, NULL, NULL));
    }
}

/* nvJPEG calls the first without checking that it is there. */
START_TEST(optional_exports)
{
    static const char *const names[] = {"__std_2U4S4U_X08", "__std_2U4S4AD_X08",
                                        "cuvidRegisterDecodeSurfaces", "cuvidDecodePictureAsync"};

    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
    {
        int (*function)(void *, ...) = library_symbol(open_library("nvcuvid.dll"), names[i]);

        printf("%s = %d\n", names[i], function ? function(&(jpeg_encoder_table){0}, NULL, NULL) : -1);
    }
}

START_TEST(slot)
{
    int (*optix[64])(void);

    CHECK(optixQueryFunctionTable(number_argument(0), 0, NULL, NULL, optix,
                                  number_argument(1) * sizeof(*optix)));
    optix[number_argument(2)]();
}

START_TEST(fault)
{
    const char *(*optix[48])(int);

    if (!start_cuda()) return;
    CHECK(optixQueryFunctionTable(87, 0, NULL, NULL, optix, sizeof(optix)));
    printf("result = %d\n", cuvidGetDecoderCaps(WILD));
    printf("CUDA = %d\n", cuCtxSynchronize());
    printf("text = %s\n", optix[0](OPTIX_ERROR_UNKNOWN));
}

const struct test winetest_testlist[] = {LIST(first_calls), LIST(windows_only), LIST(optional_exports),
                                         LIST(slot),        LIST(fault),        {NULL, NULL}};
