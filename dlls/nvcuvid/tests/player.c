/* Decodes from inside the parser's callbacks, as every program does. */

#include "player.h"

void create_decoder(struct player *player, unsigned int surfaces)
{
    const CUVIDDECODECREATEINFO info = {.ulWidth = CLIP_WIDTH,
                                        .ulHeight = CLIP_HEIGHT,
                                        .ulNumDecodeSurfaces = surfaces,
                                        .CodecType = cudaVideoCodec_H264,
                                        .ChromaFormat = cudaVideoChromaFormat_420,
                                        .ulCreationFlags = cudaVideoCreate_PreferCUVID,
                                        .ulMaxWidth = CLIP_WIDTH,
                                        .ulMaxHeight = CLIP_HEIGHT,
                                        .display_area = {0, 0, CLIP_WIDTH, CLIP_HEIGHT},
                                        .ulTargetWidth = CLIP_WIDTH,
                                        .ulTargetHeight = CLIP_HEIGHT,
                                        .ulNumOutputSurfaces = 2,
                                        .vidLock = player->lock,
                                        .target_rect = {0, 0, CLIP_WIDTH, CLIP_HEIGHT}};

    CHECK(cuvidCreateDecoder(&player->decoder, at_edge(&info, sizeof(info))));
}

static struct player *called_back(void *data)
{
    struct player *player = data;

    ok(current_thread() == player->thread, "a callback ran on another thread than the parser's caller\n");
    return player;
}

static int on_sequence(void *data, CUVIDEOFORMAT *format)
{
    ok(format->codec == cudaVideoCodec_H264 && format->coded_width == CLIP_WIDTH &&
           format->coded_height == CLIP_HEIGHT,
       "got codec %d, %u by %u\n", format->codec, format->coded_width, format->coded_height);
    create_decoder(called_back(data), format->min_num_decode_surfaces);
    return format->min_num_decode_surfaces;
}

static int on_picture(void *data, CUVIDPICPARAMS *picture)
{
    CHECK(cuvidDecodePicture(called_back(data)->decoder, picture));
    return 1;
}

static void check_frame(int frame, CUdeviceptr address, size_t pitch)
{
    size_t size = pitch * CLIP_HEIGHT * 3 / 2, wrong = 0;
    unsigned char *samples = calloc(1, size);

    CHECK(cuMemcpyDtoH_v2(samples, address, size));
    for (size_t block = 0; block < CLIP_BLOCKS; block++)
        for (size_t i = 0; i < BLOCK_SAMPLES; i++)
            wrong += samples[sample_place(block, i, pitch)] != clip_sample(frame, block, i);
    ok(!wrong, "frame %d has %zu wrong samples\n", frame, wrong);
    free(samples);
}

static int on_display(void *data, CUVIDPARSERDISPINFO *shown)
{
    struct player *player = called_back(data);
    CUVIDGETDECODESTATUS status = {0};
    unsigned long long address = 0;
    unsigned int pitch = 0;

    CHECK(cuvidMapVideoFrame64(player->decoder, shown->picture_index, &address, &pitch,
                               &(CUVIDPROCPARAMS){.progressive_frame = 1}));
    ok(address >> 32 && pitch >= CLIP_WIDTH, "got %#llx with a pitch of %u\n", address, pitch);
    if (address) check_frame(player->shown, address, pitch);
    CHECK(cuvidGetDecodeStatus(player->decoder, shown->picture_index, &status));
    EXPECT(cuvidDecodeStatus_Success, status.decodeStatus);
    CHECK(cuvidUnmapVideoFrame64(player->decoder, address));
    player->times[player->shown++ % CLIP_FRAMES] = shown->timestamp;
    return 1;
}

static int on_remark(void *data, UNUSED void *remark)
{
    return ++called_back(data)->remarks;
}

void open_player(struct player *player)
{
    CUVIDPARSERPARAMS params = {.CodecType = cudaVideoCodec_H264,
                                .ulMaxNumDecodeSurfaces = 1,
                                .pUserData = player,
                                .pfnSequenceCallback = on_sequence,
                                .pfnDecodePicture = on_picture,
                                .pfnDisplayPicture = on_display};

    /* pfnGetSEIMsg, which some headers lack. */
    ((void **)&params.pfnGetOperatingPoint)[1] = on_remark;
    *player = (struct player){0};
    CHECK(cuvidCtxLockCreate(&player->lock, context));
    CHECK(cuvidCreateVideoParser(&player->parser, at_edge(&params, sizeof(params))));
}

void feed(struct player *player, CUVIDSOURCEDATAPACKET *packet)
{
    player->thread = current_thread();
    CHECK(cuCtxPushCurrent_v2(context));
    CHECK(cuvidParseVideoData(player->parser, packet));
    CHECK(cuCtxPopCurrent_v2(NULL));
}

void close_player(struct player *player)
{
    CHECK(cuvidDestroyVideoParser(player->parser));
    if (player->decoder) CHECK(cuvidDestroyDecoder(player->decoder));
    CHECK(cuvidCtxLockDestroy(player->lock));
}
