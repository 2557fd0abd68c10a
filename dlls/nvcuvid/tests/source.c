/* Video sources, whose own thread feeds the parser. */

#include <setjmp.h>

#include "player.h"

static atomic_int ends;
static jmp_buf way_out;

static int on_packet(void *player, CUVIDSOURCEDATAPACKET *packet)
{
    feed(player, packet);
    if (packet->flags & CUVID_PKT_ENDOFSTREAM) ends++;
    return 1;
}

static void play_to_end(CUvideosource source)
{
    CUVIDEOFORMAT format = {0};

    if (!source) return;
    CHECK(cuvidGetSourceVideoFormat(source, &format, 0));
    ok(format.codec == cudaVideoCodec_H264 && format.coded_width == CLIP_WIDTH, "got %d, %u\n", format.codec,
       format.coded_width);
    EXPECT(cudaVideoState_Stopped, cuvidGetVideoSourceState(source));
    ends = 0;
    CHECK(cuvidSetVideoSourceState(source, cudaVideoState_Started));
    wait_for(&ends, 1);
    CHECK(cuvidSetVideoSourceState(source, cudaVideoState_Stopped));
    CHECK(cuvidDestroyVideoSource(source));
}

static void test_path(const char *path, const wchar_t *wide)
{
    struct player player;
    CUVIDSOURCEPARAMS params = {.pUserData = &player, .pfnVideoDataHandler = on_packet}, *given;
    CUvideosource source = NULL;

    open_player(&player);
    given = at_edge(&params, sizeof(params));
    CHECK(path ? cuvidCreateVideoSource(&source, path, given)
               : cuvidCreateVideoSourceW(&source, wide, given));
    play_to_end(source);
    ok(player.shown == CLIP_FRAMES, "%d frames were shown\n", player.shown);
    close_player(&player);
}

static int jump_out(UNUSED void *data, UNUSED CUVIDEOFORMAT *format)
{
    longjmp(way_out, 1);
}

/* Jumps out of a callback, as a C++ exception does. The thread must still work afterwards. */
static int on_packet_after_jumping(void *player, CUVIDSOURCEDATAPACKET *packet)
{
    CUVIDPARSERPARAMS params = {
        .CodecType = cudaVideoCodec_H264, .ulMaxNumDecodeSurfaces = 1, .pfnSequenceCallback = jump_out};
    CUvideoparser parser;

    CHECK(cuvidCreateVideoParser(&parser, &params));
    if (setjmp(way_out)) return on_packet(player, packet);
    cuvidParseVideoData(parser, &(CUVIDSOURCEDATAPACKET){CUVID_PKT_ENDOFSTREAM, whole_clip().size,
                                                         (const void *)whole_clip().data, 0});
    ok(0, "the callback did not jump\n");
    return on_packet(player, packet);
}

static void test_jumping(void)
{
    struct player player;
    CUVIDSOURCEPARAMS params = {.pUserData = &player, .pfnVideoDataHandler = on_packet_after_jumping};
    CUvideosource source = NULL;

    open_player(&player);
    CHECK(cuvidCreateVideoSource(&source, "a clip.264", &params));
    play_to_end(source);
    ok(player.shown == CLIP_FRAMES, "%d frames were shown\n", player.shown);
    close_player(&player);
}

START_TEST(nvcuvid_source)
{
    CUVIDSOURCEPARAMS params = {.pfnVideoDataHandler = on_packet};
    CUvideosource source;

    if (!start_context()) return;
    write_file("a clip.264", whole_clip().data, whole_clip().size);
    test_path("a clip.264", NULL);
    test_jumping();
    OBSERVE("a missing file", cuvidCreateVideoSource(&source, "missing.264", &params));
    OBSERVE("no path", cuvidCreateVideoSource(&source, NULL, &params));
    OBSERVE("no parameters", cuvidCreateVideoSource(&source, "a clip.264", NULL));
    OBSERVE("the state of no source", cuvidGetVideoSourceState(NULL));
#ifdef _WIN32
    ok(CreateDirectoryW(L"Vid\u00e9os", NULL) &&
           CopyFileW(L"a clip.264", L"Vid\u00e9os\\\u52d5\u753b \U0001f3ac.264", FALSE),
       "cannot copy the clip\n");
    test_path(".\\A CLIP.264", NULL);
    test_path(NULL, L"VID\u00c9OS/\u52d5\u753b \U0001f3ac.264");
    EXPECT(CUDA_ERROR_FILE_NOT_FOUND, cuvidCreateVideoSourceW(&source, L"Q:\\a clip.264", &params));
    EXPECT(CUDA_ERROR_FILE_NOT_FOUND, cuvidCreateVideoSourceW(&source, L"missing.264", &params));
    EXPECT(CUDA_ERROR_INVALID_VALUE, cuvidCreateVideoSourceW(&source, NULL, &params));
#endif
}
