/* The private tables that nvJPEG decodes and encodes with. */

#include "../../../tests/mocks/video/jpeg.h"
#include "siblings.h"

#define UNTOUCHED ((void *)0x5a5a5a5a5a5a5a5a)
#define FIVE_ARGUMENTS(slot)                                                                                 \
    ((int (*)(uint64_t, ...))(slot))(1ull << 32, 2ull << 32, 3ull << 32, 4ull << 32, 5ull << 32)

static void test_other_slots(const jpeg_decoder_table *decoder)
{
    jpeg_encoder_table encoder = {{(void *)1}};

    EXPECT(55, FIVE_ARGUMENTS(decoder->slots[JPEG_LAST]));
    ok(decoder->slots[JPEG_FIRST_UNUSED] == UNTOUCHED, "an unused word was changed\n");
    CHECK(__std_2U4S4AD_X08(&encoder));
    ok(encoder.slots[0] == (void *)1, "the version was changed\n");
    for (size_t i = 1; i < ARRAY_SIZE(encoder.slots); i++) EXPECT(55, FIVE_ARGUMENTS(encoder.slots[i]));
}

START_TEST(nvcuvid_jpeg)
{
    uint32_t version = 0, engines = 0;
    jpeg_decoder_table table;

    if (!start_context()) return;
    for (size_t i = 0; i < ARRAY_SIZE(table.slots); i++) table.slots[i] = UNTOUCHED;
    EXPECT(CUDA_ERROR_INVALID_VALUE, __std_2U4S4U_X08(NULL));
    /* nvJPEG asks again for each of its handles. */
    for (int i = 0; i < 1000; i++) CHECK(__std_2U4S4U_X08(&table));
    CHECK(((int (*)(uint32_t *, uint32_t))table.slots[JPEG_GET_VERSION])(&version, 0));
    observe(UNRECORDED "version = %#x", version);
    /* Earlier versions have no slot that counts the engines. */
    if (version < JPEG_VERSION) return;
    OBSERVE(UNRECORDED "counting the engines",
            ((int (*)(uint32_t, uint32_t *))table.slots[JPEG_COUNT_ENGINES])(JPEG_ENGINE, &engines));
    observe(UNRECORDED "engines = %u", engines);
    if (need_mock_driver("slots that need a decoder")) test_other_slots(&table);
}
