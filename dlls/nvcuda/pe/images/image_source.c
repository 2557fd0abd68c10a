/* Gets at the bytes of an image without reading outside its mapping or file. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "images.h"

#include "nvcuda/private_tables.h"

/* What NVIDIA's compilers put in front of a fatbin. */
struct fatbin_wrapper
{
    uint32_t magic, version;
    const void *fatbin;
};

size_t readable_bytes(const void *data)
{
    struct measure_mapping_params params = {.address = (uintptr_t)data};

    return unix_call(unix_measure_mapping, &params) ? 0 : params.readable;
}

struct image image_in_memory(const void *data, size_t size)
{
    size_t available = readable_bytes(data);
    const struct fatbin_wrapper *wrapper = data;
    struct image image = {0};

    if (size) available = min(available, size);
    if (!size && available >= sizeof(*wrapper) && wrapper->magic == FATBIN_WRAPPER_MAGIC)
        available = readable_bytes(data = wrapper->fatbin);
    if (!available) return image;

    image.data = data;
    image.info = examine_image(data, available);
    image.size = size && image.info.kind != IMAGE_PTX ? available : min(available, image.info.size);
    return image;
}

static struct image image_in_file(const char *ansi_path)
{
    FILE *file = IsBadStringPtrA(ansi_path, ~(UINT_PTR)0) ? NULL : fopen(ansi_path, "rb");
    struct image image = {0};
    int64_t size;

    if (!file) return image;
    if (!_fseeki64(file, 0, SEEK_END) && (size = _ftelli64(file)) >= 0 && !_fseeki64(file, 0, SEEK_SET) &&
        (image.owned = calloc(1, size + 1)))
    {
        image.data = image.owned;
        image.size = fread(image.owned, 1, size, file);
        image.info = examine_image(image.data, image.size);
    }
    fclose(file);
    return image;
}

int slot_image_argument(const struct private_slot *slot)
{
    if (!IS_TABLE(slot->table, TABLE_RUNTIME)) return -1;
    if (slot->index == RUNTIME_LOAD_WRAPPED || slot->index == RUNTIME_LOAD_WRAPPED_WITH_OPTIONS) return 1;
    return slot->index == RUNTIME_LOAD_FATBIN ? 0 : -1;
}

struct image_place place_of_image(const struct call *call)
{
    const struct private_slot_params *slot = slot_call(call);

    if (slot) return (struct image_place){.data = (void *)slot->args[slot_image_argument(slot->slot)]};
    return (struct image_place){(char *)get_argument(call, ARG_PATH), (void *)get_argument(call, ARG_IMAGE),
                                get_argument(call, ARG_SIZE)};
}

struct image image_at(struct image_place place)
{
    return place.ansi_path ? image_in_file(place.ansi_path) : image_in_memory(place.data, place.size);
}

const void *loadable_image(struct image *image)
{
    if (!image->data || !image->info.kind || image->info.size > image->size || image->info.damaged)
        return NULL;
    if (image->info.kind != IMAGE_PTX || image->owned) return image->data;
    if (!(image->owned = calloc(1, image->size + 1))) return NULL;
    return image->data = memcpy(image->owned, image->data, image->size);
}

bool gpu_architecture(unsigned int *architecture)
{
    CUcontext context = NULL;
    CUdevice device = 0;
    int major, minor;

    driver_cuCtxGetCurrent(&context);
    if ((context && driver_cuCtxGetDevice(&device)) ||
        driver_cuDeviceComputeCapability(&major, &minor, device))
        return false;
    *architecture = major * 10 + minor;
    return true;
}
