/* libFuzzer's entry into the image parser. */

#include <assert.h>
#include <string.h>

#include "pe/images/image.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct image_info info = examine_image(data, size);

    assert(info.size <= size || info.truncated);
    assert(info.target_count <= MAX_IMAGE_TARGETS && memchr(info.foreign_note, 0, sizeof(info.foreign_note)));
    return 0;
}
