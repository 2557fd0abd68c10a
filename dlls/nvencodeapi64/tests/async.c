/* Encoding, on the mock driver. The Windows build asks for async mode, and must get what Linux gets without.
 */

#include "encoder.h"

#define BUFFERS 32
#define FRAMES 2000

#ifdef _WIN32
#define IS_ASYNC true
#define NEW_EVENT() CreateEventA(NULL, FALSE, FALSE, NULL)
#define WAS_SET(event, wait_ms) (WaitForSingleObject(event, wait_ms) == WAIT_OBJECT_0)
#define EXPECT_SET(expected, event) EXPECT(expected, WAS_SET(event, 0))
#else
#define IS_ASYNC false
#define EXPECT_SET(expected, event) (void)0
#endif

static struct
{
    void *output, *event;
} buffers[BUFFERS];

static uint32_t api;
static void *encoder;
static atomic_int submitted, collected;

static union
{
    _Alignas(8) unsigned char bytes[4096];
    uint32_t version;
    NV_ENC_INITIALIZE_PARAMS initialize;
    NV_ENC_RECONFIGURE_PARAMS reconfigure;
    NV_ENC_PIC_PARAMS picture;
    NV_ENC_MEONLY_PARAMS motion;
    restore_state_params restore;
} params;

static void start_params(enum encoder_struct kind)
{
    for (size_t i = 0; i < sizeof(params); i++)
        params.bytes[i] = i < PATTERN_START ? 0 : pattern_byte(kind, api, i);
    params.version = STRUCT_VERSION(api, API_NUMBER(api) < 122 ? 1 : 2);
}
#define GIVEN(kind) at_edge(&params, struct_size(kind, api))

static void open_configured(bool async, NV_ENC_CONFIG *config)
{
    CHECK(open_encoder(api, &encoder));
    start_params(INITIALIZE);
    params.initialize.enableEncodeAsync = async;
    params.initialize.enablePTD = 1;
    params.initialize.encodeConfig = config;
    CHECK(nvenc.nvEncGetSequenceParamEx(encoder, GIVEN(INITIALIZE), NULL));
    CHECK(nvenc.nvEncInitializeEncoder(encoder, GIVEN(INITIALIZE)));
    for (int i = 0; i < BUFFERS; i++)
    {
        NV_ENC_CREATE_BITSTREAM_BUFFER created = {0};

        CHECK(nvenc.nvEncCreateBitstreamBuffer(encoder, &created));
        buffers[i].output = created.bitstreamBuffer;
        buffers[i].event = NULL;
#ifdef _WIN32
        if (async)
            CHECK(nvenc.nvEncRegisterAsyncEvent(
                encoder, &(NV_ENC_EVENT_PARAMS){.completionEvent = buffers[i].event = NEW_EVENT()}));
#endif
    }
}

static void open_session(bool async)
{
    open_configured(async, &(NV_ENC_CONFIG){0});
}

/* Half the events are left for the session's end. */
static void close_session(void)
{
    for (int i = 0; i < BUFFERS; i++)
    {
        CHECK(nvenc.nvEncDestroyBitstreamBuffer(encoder, buffers[i].output));
#ifdef _WIN32
        if (!buffers[i].event) continue;
        if (i % 2)
            CHECK(nvenc.nvEncUnregisterAsyncEvent(
                encoder, &(NV_ENC_EVENT_PARAMS){.completionEvent = buffers[i].event}));
        CloseHandle(buffers[i].event);
#endif
    }
    CHECK(nvenc.nvEncDestroyEncoder(encoder));
}

/* With no output, it ends the stream. */
static NVENCSTATUS encode(uint64_t time, void *output, void *event)
{
    start_params(PICTURE);
    params.picture.encodePicFlags = output ? 0 : NV_ENC_PIC_FLAG_EOS;
    params.picture.inputTimeStamp = time;
    params.picture.outputBitstream = output;
    params.picture.completionEvent = event;
    return nvenc.nvEncEncodePicture(encoder, GIVEN(PICTURE));
}
#define ENCODE(time, index) encode(time, buffers[index].output, buffers[index].event)

static void collect(int index, uint64_t time)
{
    NV_ENC_LOCK_BITSTREAM lock = {.doNotWait = IS_ASYNC, .outputBitstream = buffers[index].output};

    CHECK(nvenc.nvEncLockBitstream(encoder, &lock));
    ok(lock.bitstreamBufferPtr && *(uint64_t *)lock.bitstreamBufferPtr == time && lock.doNotWait == IS_ASYNC,
       "wrong output in buffer %d\n", index);
    CHECK(nvenc.nvEncUnlockBitstream(encoder, buffers[index].output));
}

static void test_held_pictures(void)
{
    EXPECT(NV_ENC_ERR_NEED_MORE_INPUT, ENCODE(1, 2));
    EXPECT(NV_ENC_ERR_NEED_MORE_INPUT, ENCODE(3, 1));
    EXPECT_SET(false, buffers[2].event);
    CHECK(ENCODE(1ull << 40, 0));
    for (int i = 0; i < BUFFERS; i++) EXPECT_SET(i <= 2, buffers[i].event);
    collect(2, 1);
    collect(1, 3);
    collect(0, 1ull << 40);

    EXPECT(NV_ENC_ERR_NEED_MORE_INPUT, ENCODE(5, 3));
    CHECK(encode(0, NULL, buffers[4].event));
    for (int i = 0; i < BUFFERS; i++) EXPECT_SET(i == 3 || i == 4, buffers[i].event);
    collect(3, 5);
    CHECK(encode(0, NULL, NULL));
}

static void test_other_work(void)
{
    later_encoder_functions later;

    start_params(RECONFIGURE);
    params.reconfigure.reInitEncodeParams.enableEncodeAsync = IS_ASYNC;
    CHECK(nvenc.nvEncReconfigureEncoder(encoder, GIVEN(RECONFIGURE)));

    start_params(MOTION);
    params.motion.mvBuffer = buffers[0].output;
    params.motion.completionEvent = buffers[0].event;
    CHECK(nvenc.nvEncRunMotionEstimationOnly(encoder, GIVEN(MOTION)));
    EXPECT_SET(true, buffers[0].event);

    memcpy(&later, &nvenc, sizeof(later));
    start_params(RESTORE);
    CHECK(later.nvEncRestoreEncoderState(encoder, GIVEN(RESTORE)));
    params.restore.outputBitstream = buffers[1].output;
    params.restore.completionEvent = buffers[1].event;
    CHECK(later.nvEncRestoreEncoderState(encoder, GIVEN(RESTORE)));
    EXPECT_SET(true, buffers[1].event);
}

START_TEST(nvenc_versions)
{
    static const uint32_t versions[] = {API(8, 0),  API(9, 1),  API(11, 1), API(12, 0),
                                        API(12, 1), API(12, 2), API(13, 0)};

    if (!start_context() || !need_mock_driver("checking each struct")) return;
    for (size_t i = 0; i < ARRAY_SIZE(versions); i++)
    {
        api = versions[i];
        open_session(IS_ASYNC);
        test_held_pictures();
        test_other_work();
        close_session();
    }
}

#ifdef _WIN32
/* The mock encoder refuses to lock an output that is not there. */
static void collect_signalled(int group)
{
    for (; collected < submitted && WAS_SET(buffers[collected % BUFFERS].event, 0); collected++)
        collect(collected % BUFFERS, 2 * collected + (collected % group != 0));
    for (int i = 0; i < BUFFERS; i++) EXPECT_SET(false, buffers[i].event);
}

/* Each group of pictures has B-frames but for its first. No event may come early, and none so late that a
 * program with a buffer for each picture of the lookahead and of one group would wait for ever. */
static void test_lookahead(NV_ENC_CONFIG *config, int depth, int group)
{
    open_configured(true, config);
    submitted = collected = 0;
    for (int stream = 0; stream < 2; stream++)
    {
        for (int i = 0; i < 20 * group + 2 * BUFFERS / group * group; i++)
        {
            NVENCSTATUS status = ENCODE(2 * submitted + (submitted % group != 0), submitted % BUFFERS);

            submitted++;
            collect_signalled(group);
            ok((!status || status == NV_ENC_ERR_NEED_MORE_INPUT) && submitted - collected < depth + group,
               "depth %d, groups of %d: %d after %d pictures and %d events\n", depth, group, status,
               submitted, collected);
        }
        CHECK(encode(0, NULL, NULL));
        collect_signalled(group);
        EXPECT(submitted, collected);
    }
    close_session();
}
#endif

START_TEST(nvenc_lookahead)
{
    UNUSED static const int depths[] = {0, 1, 8, 27};

    if (!start_context() || !need_mock_driver("encoding")) return;
    api = NVENCAPI_VERSION;
    open_configured(IS_ASYNC, NULL);
    for (int i = 0; i < PRESET_LOOKAHEAD; i++) EXPECT(NV_ENC_ERR_NEED_MORE_INPUT, ENCODE(2ull * i, i));
    CHECK(ENCODE(100, PRESET_LOOKAHEAD));
    for (int i = 0; i < BUFFERS; i++) EXPECT_SET(i == 0, buffers[i].event);
    collect(0, 0);
    EXPECT(NV_ENC_ERR_INVALID_CALL,
           nvenc.nvEncLockBitstream(encoder, &(NV_ENC_LOCK_BITSTREAM){.outputBitstream = buffers[1].output}));
    close_session();
#ifdef _WIN32
    test_lookahead(NULL, PRESET_LOOKAHEAD, 3);
    for (size_t i = 0; i < ARRAY_SIZE(depths); i++)
        for (int group = 1; group <= 5; group += 2)
            for (int adapts = 0; adapts <= !!depths[i]; adapts++)
                test_lookahead(&(NV_ENC_CONFIG){.frameIntervalP = group,
                                                .rcParams = {.enableLookahead = 1,
                                                             .lookaheadDepth = depths[i],
                                                             .disableBadapt = !adapts}},
                               depths[i] ? depths[i] : PRESET_LOOKAHEAD, group);
#endif
}

static void collect_all(UNUSED void *unused)
{
    for (int frame = 0; frame < FRAMES; frame++, collected++)
    {
#ifdef _WIN32
        EXPECT(true, WAS_SET(buffers[frame % BUFFERS].event, INFINITE));
#else
        wait_for(&submitted, frame + 1);
#endif
        collect(frame % BUFFERS, frame + 1);
    }
}

static void test_two_threads(void)
{
    struct thread *collector = start_thread(collect_all, NULL);

    for (int frame = 0; frame < FRAMES; frame++)
    {
        wait_for(&collected, frame + 1 - BUFFERS);
        if (!ENCODE(frame + 1, frame % BUFFERS)) submitted = frame + 1;
    }
    join_thread(collector);
}

#ifdef _WIN32
static void test_mistakes(void)
{
    NV_ENC_EVENT_PARAMS stranger = {.completionEvent = NEW_EVENT()};

    EXPECT(NV_ENC_ERR_EVENT_NOT_REGISTERD, encode(2, buffers[0].output, stranger.completionEvent));
    EXPECT(NV_ENC_ERR_INVALID_EVENT, encode(2, buffers[0].output, NULL));
    EXPECT(NV_ENC_ERR_EVENT_NOT_REGISTERD, nvenc.nvEncUnregisterAsyncEvent(encoder, &stranger));
    EXPECT(NV_ENC_ERR_INVALID_ENCODERDEVICE, nvenc.nvEncRegisterAsyncEvent(NULL, &stranger));
    EXPECT(NV_ENC_ERR_INVALID_PTR, nvenc.nvEncRegisterAsyncEvent(encoder, NULL));
    CloseHandle(stranger.completionEvent);
    EXPECT(NV_ENC_ERR_INVALID_EVENT, nvenc.nvEncRegisterAsyncEvent(encoder, &stranger));

    /* A picture that the encoder rejects has no output, now or later. */
    params.picture.completionEvent = buffers[0].event;
    params.picture.inputWidth = 5000;
    EXPECT(NV_ENC_ERR_INVALID_PARAM, nvenc.nvEncEncodePicture(encoder, GIVEN(PICTURE)));
    CHECK(encode(0, NULL, NULL));
    EXPECT_SET(false, buffers[0].event);

    start_params(RECONFIGURE);
    EXPECT(NV_ENC_ERR_UNSUPPORTED_PARAM, nvenc.nvEncReconfigureEncoder(encoder, GIVEN(RECONFIGURE)));
    EXPECT(
        NV_ENC_ERR_UNSUPPORTED_DEVICE,
        nvenc.nvEncRegisterResource(encoder, &(NV_ENC_REGISTER_RESOURCE){.resourceToRegister = &stranger}));
}
#endif

static int capability(NV_ENC_CAPS asked)
{
    int value = -1;

    CHECK(nvenc.nvEncGetEncodeCaps(encoder, NV_ENC_CODEC_H264_GUID,
                                   &(NV_ENC_CAPS_PARAM){.capsToQuery = asked}, &value));
    return value;
}

static void open_and_close(void)
{
    open_session(IS_ASYNC);
    close_session();
}

START_TEST(nvenc_async)
{
    if (!start_context() || !need_mock_driver("encoding")) return;
    api = NVENCAPI_VERSION;
    open_session(IS_ASYNC);
    EXPECT(IS_ASYNC, capability(NV_ENC_CAPS_ASYNC_ENCODE_SUPPORT));
    EXPECT(4096, capability(NV_ENC_CAPS_WIDTH_MAX));
    CHECK(nvenc.nvEncRegisterResource(
        encoder, &(NV_ENC_REGISTER_RESOURCE){.resourceType = NV_ENC_INPUT_RESOURCE_TYPE_CUDADEVICEPTR,
                                             .resourceToRegister = &api}));
    EXPECT(NV_ENC_ERR_INVALID_PTR, nvenc.nvEncInitializeEncoder(encoder, NULL));
    test_two_threads();
#ifdef _WIN32
    test_mistakes();
#endif
    close_session();

    open_session(false);
    CHECK(ENCODE(2, 0));
    EXPECT(NV_ENC_ERR_LOCK_BUSY,
           nvenc.nvEncLockBitstream(
               encoder, &(NV_ENC_LOCK_BITSTREAM){.doNotWait = 1, .outputBitstream = buffers[0].output}));
    close_session();
    check_no_leak("a session", 100, open_and_close);
}
