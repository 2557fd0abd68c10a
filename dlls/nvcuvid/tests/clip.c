/* Writes the clip in H.264's baseline profile, as pictures that refer to no other. */

#include "player.h"

#define RAW_BLOCK_TYPE 25

static unsigned char bytes[CLIP_FRAMES * (CLIP_BLOCKS * BLOCK_BYTES + 128)];
static size_t bit_count, starts[CLIP_FRAMES + 1];

static void put(unsigned int value, int width)
{
    for (; width--; bit_count++) bytes[bit_count / 8] |= (value >> width & 1) << (7 - bit_count % 8);
}

static void put_golomb(unsigned int value)
{
    put(value + 1, 2 * (31 - __builtin_clz(value + 1)) + 1);
}

static void align(void)
{
    bit_count = (bit_count + 7) / 8 * 8;
}

static void start_unit(unsigned int header)
{
    put(1, 32);
    put(header, 8);
}

static void end_unit(void)
{
    put(1, 1);
    align();
}

static void put_headers(void)
{
    start_unit(NAL_SEQUENCE);
    put(0x42c01e, 24); /* baseline, level 3 */
    put_golomb(0);     /* its number */
    put_golomb(0);     /* frame numbers have 4 bits */
    put_golomb(2);     /* pictures are shown in their order */
    put_golomb(1);     /* reference frames */
    put(0, 1);
    put_golomb(CLIP_COLUMNS - 1);
    put_golomb(CLIP_HEIGHT / 16 - 1);
    put(0xc, 4); /* frames only, with no cropping or extras */
    end_unit();

    start_unit(0x68);
    put(0xce38 >> 3, 13); /* the picture parameters, all at their defaults */
    put(0, 3);
    end_unit();

    start_unit(6); /* a remark: 17 bytes of the user's */
    put(0x0511, 16);
    for (int i = 0; i < 17; i++) put('a' + i, 8);
    end_unit();
}

/* Never zero, so that no start code can arise. */
unsigned char clip_sample(int frame, size_t block, size_t sample)
{
    return 1 + (frame * 89ull + block * 31 + sample * 7) % 251;
}

static void put_picture(int frame)
{
    start_unit(NAL_PICTURE);
    put_golomb(0); /* the first block */
    put_golomb(7); /* all slices are intra */
    put_golomb(0); /* the picture parameters */
    put(0, 4);     /* the frame number */
    put_golomb(frame);
    put(1, 3); /* no marking, and no change of the quantizer */
    for (size_t block = 0; block < CLIP_BLOCKS; block++)
    {
        put_golomb(RAW_BLOCK_TYPE);
        align();
        for (size_t i = 0; i < BLOCK_SAMPLES; i++) put(clip_sample(frame, block, i), 8);
    }
    end_unit();
}

struct image whole_clip(void)
{
    for (int frame = 0; !starts[CLIP_FRAMES]; frame++)
    {
        if (!frame) put_headers();
        put_picture(frame);
        starts[frame + 1] = bit_count / 8;
    }
    return (struct image){(const char *)bytes, starts[CLIP_FRAMES]};
}

struct image clip_packet(int frame)
{
    const char *start = whole_clip().data;

    return (struct image){start + starts[frame], starts[frame + 1] - starts[frame]};
}
