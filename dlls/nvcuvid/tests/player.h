/* The clip, and a player that checks every sample of it. */

#ifndef NVCUDA_TESTS_PLAYER_H
#define NVCUDA_TESTS_PLAYER_H

#include "../../../tests/mocks/video/clip.h"
#include "nvcuda/nvcuvid_api.h"
#include "siblings.h"

/* clip.c: each frame is one packet, and the first has the headers */
struct image clip_packet(int frame);
struct image whole_clip(void);
unsigned char clip_sample(int frame, size_t block, size_t sample);

/* player.c */
struct player
{
    CUvideoparser parser;
    CUvideodecoder decoder;
    CUvideoctxlock lock;
    uintptr_t thread; /* that feeds the parser */
    int shown, remarks;
    CUvideotimestamp times[CLIP_FRAMES];
};

void open_player(struct player *player);
void create_decoder(struct player *player, unsigned int surfaces);
void feed(struct player *player, CUVIDSOURCEDATAPACKET *packet);
void close_player(struct player *player);

#endif
