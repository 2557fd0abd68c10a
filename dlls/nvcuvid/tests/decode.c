/* The parser and the decoder. */

#include "player.h"

#define FIRST_TIME 0x123400000000ll
#define FRAME_TIME 400000ll
#define AT_ONCE 20

static void play_clip(struct player *player)
{
    open_player(player);
    for (int frame = 0; frame < CLIP_FRAMES; frame++)
    {
        struct image data = clip_packet(frame);

        feed(player, &(CUVIDSOURCEDATAPACKET){CUVID_PKT_TIMESTAMP, data.size, (const void *)data.data,
                                              FIRST_TIME + frame * FRAME_TIME});
    }
    feed(player, &(CUVIDSOURCEDATAPACKET){.flags = CUVID_PKT_ENDOFSTREAM});
    ok(player->shown == CLIP_FRAMES, "%d frames were shown\n", player->shown);
}

static int refuse_sequence(UNUSED void *data, UNUSED CUVIDEOFORMAT *format)
{
    return 0;
}

static void test_errors(void)
{
    CUVIDSOURCEDATAPACKET packet = {CUVID_PKT_ENDOFSTREAM, whole_clip().size, (const void *)whole_clip().data,
                                    0};
    CUVIDPARSERPARAMS params = {.CodecType = cudaVideoCodec_H264,
                                .ulMaxNumDecodeSurfaces = 1,
                                .pfnSequenceCallback = refuse_sequence};
    CUvideodecoder decoder;
    CUvideoparser parser;

    OBSERVE("a parser with no parameters", cuvidCreateVideoParser(&parser, NULL));
    OBSERVE("a decoder with no parameters", cuvidCreateDecoder(&decoder, NULL));
    OBSERVE("no parser", cuvidParseVideoData(NULL, &packet));
    CHECK(cuvidCreateVideoParser(&parser, &params));
    OBSERVE(UNRECORDED "a refused sequence", cuvidParseVideoData(parser, at_edge(&packet, sizeof(packet))));
    CHECK(cuvidDestroyVideoParser(parser));
    OBSERVE(UNRECORDED "an unpublished function", cuvidPrivateOp(NULL, 0, 0));
#ifdef _WIN32
    EXPECT(CUDA_ERROR_NOT_SUPPORTED, cuvidGetVideoFrameSurface(NULL, 0, &parser));
    ok(!parser, "the surface was not cleared\n");
#endif
}

START_TEST(nvcuvid_decode)
{
    CUVIDRECONFIGUREDECODERINFO change = {.ulWidth = CLIP_WIDTH,
                                          .ulHeight = CLIP_HEIGHT,
                                          .ulTargetWidth = CLIP_WIDTH,
                                          .ulTargetHeight = CLIP_HEIGHT,
                                          .ulNumDecodeSurfaces = 2};
    CUVIDDECODECAPS caps = {.eCodecType = cudaVideoCodec_H264, .eChromaFormat = cudaVideoChromaFormat_420};
    struct player player;

    if (!start_context()) return;
    CHECK(cuvidGetDecoderCaps(&caps));
    observe("H.264 = %d, up to %u by %u", caps.bIsSupported, caps.nMaxWidth, caps.nMaxHeight);
    play_clip(&player);
    for (int frame = 0; frame < CLIP_FRAMES; frame++)
        ok(player.times[frame] == FIRST_TIME + frame * FRAME_TIME, "frame %d has the time %#llx\n", frame,
           player.times[frame]);
    ok(player.remarks, "the clip's remark was not delivered\n");
    OBSERVE("reconfiguring", cuvidReconfigureDecoder(player.decoder, &change));
    close_player(&player);
    test_errors();
}

static void destroy(void *player)
{
    CHECK(cuCtxSetCurrent(context));
    close_player(player);
}

/* The real library waits for up to 0.25 s in each destroy, so several wait at once. */
static void create_and_destroy(void)
{
    struct player players[AT_ONCE];
    struct thread *threads[AT_ONCE];

    for (int i = 0; i < AT_ONCE; i++)
    {
        open_player(&players[i]);
        create_decoder(&players[i], 4);
    }
    for (int i = 0; i < AT_ONCE; i++) threads[i] = start_thread(destroy, &players[i]);
    for (int i = 0; i < AT_ONCE; i++) join_thread(threads[i]);
}

START_TEST(nvcuvid_leaks)
{
    if (!start_context()) return;
    /* On a GPU, a thousand take over a minute. */
    check_no_leak("parsers and decoders", (on_mock_driver ? 1000 : 200) / AT_ONCE, create_and_destroy);
}
