/* The table and the opening of a session, which work on a GPU with no encoder too. */

#include "encoder.h"

#define KNOWN_WORDS 44
#define UNTOUCHED ((void *)0x5a5a5a5a5a5a5a5a)

NV_ENCODE_API_FUNCTION_LIST nvenc;

NVENCSTATUS open_encoder(uint32_t api, void **encoder)
{
    NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS params = {.version = STRUCT_VERSION(api, 1),
                                                   .deviceType = NV_ENC_DEVICE_TYPE_CUDA,
                                                   .device = context,
                                                   .apiVersion = api};

    *encoder = NULL;
    nvenc.version = STRUCT_VERSION(api, 2);
    CHECK(NvEncodeAPICreateInstance(&nvenc));
    return nvenc.nvEncOpenEncodeSessionEx(&params, encoder);
}

static void test_table(void)
{
    void **words = (void **)&nvenc;
    uint64_t filled = 0;

    for (size_t i = 1; i < sizeof(nvenc) / sizeof(*words); i++) words[i] = UNTOUCHED;
    nvenc.version = NV_ENCODE_API_FUNCTION_LIST_VER;
    CHECK(NvEncodeAPICreateInstance(&nvenc));
    CHECK(NvEncodeAPICreateInstance(&nvenc));
    for (size_t i = 1; i < 64; i++) filled |= (uint64_t)(words[i] && words[i] != UNTOUCHED) << i;
    observe(UNRECORDED "filled words = %#llx", (unsigned long long)filled);
    ok(nvenc.version == NV_ENCODE_API_FUNCTION_LIST_VER, "the version became %#x\n", nvenc.version);
    if (need_mock_driver("a function that is newer than the headers"))
        EXPECT(55, ((int (*)(uint64_t, ...))words[KNOWN_WORDS])(1ull << 32, 2ull << 32, 3ull << 32,
                                                                4ull << 32, 5ull << 32));
}

START_TEST(nvenc_session)
{
    uint32_t version = 0;
    void *encoder;

    if (!start_context()) return;
    CHECK(NvEncodeAPIGetMaxSupportedVersion(&version));
    observe("newest version = %#x", version);
    OBSERVE("no place for the version", NvEncodeAPIGetMaxSupportedVersion(NULL));
    OBSERVE("no table", NvEncodeAPICreateInstance(NULL));
    test_table();
    for (uint32_t major = 7; major <= 14; major++)
        for (uint32_t minor = 0; minor <= 2; minor++)
        {
            NVENCSTATUS status = open_encoder(API(major, minor), &encoder);

            observe(UNRECORDED "opening for API %u.%u = %d, %s", major, minor, status,
                    encoder ? "a session" : "none");
            if (encoder)
                observe(UNRECORDED "closing for API %u.%u = %d", major, minor,
                        nvenc.nvEncDestroyEncoder(encoder));
        }
    OBSERVE("no parameters", nvenc.nvEncOpenEncodeSessionEx(NULL, &encoder));
    OBSERVE("closing no session", nvenc.nvEncDestroyEncoder(NULL));
#ifdef _WIN32
    NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS direct3d = {.version = NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS_VER,
                                                     .device = &version,
                                                     .apiVersion = NVENCAPI_VERSION};

    encoder = &encoder;
    EXPECT(NV_ENC_ERR_UNSUPPORTED_DEVICE, nvenc.nvEncOpenEncodeSessionEx(&direct3d, &encoder));
    ok(!encoder, "the session was not cleared\n");
#endif
}
