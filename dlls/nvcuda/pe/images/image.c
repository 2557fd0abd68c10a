/* Parses PTX, cubins and fatbins, which may be damaged or truncated. */

#include <ctype.h>
#include <string.h>

#include "image.h"

#define FATBIN_MAGIC 0xba55ed50
#define FATBIN_HEADER_SIZE 16
#define FATBIN_ENTRY_SIZE 32
#define FATBIN_ENTRY_PTX 1
#define FATBIN_ENTRY_CUBIN 2
#define FATBIN_ENTRY_CONCATENATED 0x100
#define FATBIN_FULL_ENTRY_SIZE 64
#define FATBIN_MAX_ENTRIES 1024 /* so that no image takes long to examine */
#define FATBIN_FOR_ONE_GPU 0x100000
#define FATBIN_FOR_A_FAMILY 0x200000

#define ELF_MAGIC 0x464c457f
#define ELF_HEADER_SIZE 64
#define ELF_SECTION_SIZE 64
#define ELF_MACHINE_CUDA 190
#define ELF_SECTION_NOTE 7
#define ELF_SECTION_NOBITS 8
#define ELF_SECTION_COMPAT 0x70000086
#define ELF_ABI_7_FOR_ONE_GPU 0x800
#define ELF_ABI_8_FOR_ONE_GPU 0x8
#define COMPAT_FORMAT_SIZED 4
#define COMPAT_FOR_ONE_GPU 9

struct bytes
{
    const uint8_t *data;
    uint64_t size;
};

/* A little-endian field; zero if it lies outside. All binary reads go through here. */
static uint64_t field(struct bytes bytes, uint64_t offset, size_t size)
{
    uint64_t value = 0;

    if (offset <= bytes.size && size <= bytes.size - offset) memcpy(&value, bytes.data + offset, size);
    return value;
}

static void extend(struct image_info *info, uint64_t offset, uint64_t length)
{
    uint64_t end = length > UINT64_MAX - offset ? UINT64_MAX : offset + length;

    if (end > info->size) info->size = end;
}

static void add_target(struct image_info *info, struct image_target target)
{
    for (struct image_target *known = info->targets; known < info->targets + info->target_count; known++)
    {
        if (known->architecture != target.architecture || known->ptx_version != target.ptx_version ||
            known->variant != target.variant)
            continue;
        known->size += target.size;
        return;
    }
    if (info->target_count < MAX_IMAGE_TARGETS)
        info->targets[info->target_count++] = target;
    else
        info->has_other_code = true;
}

static void add_entry(struct bytes header, struct image_info *info)
{
    struct image_target target = {.architecture = field(header, 28, 4),
                                  .size = field(header, 56, 8) ?: field(header, 8, 8)};
    uint64_t kind = field(header, 0, 2);

    if (kind == FATBIN_ENTRY_PTX) target.ptx_version = field(header, 26, 2) * 10 + field(header, 24, 2);
    if (field(header, 40, 8) & FATBIN_FOR_A_FAMILY) target.variant = 'f';
    if (field(header, 40, 8) & FATBIN_FOR_ONE_GPU) target.variant = 'a';
    if (kind == FATBIN_ENTRY_PTX || kind == FATBIN_ENTRY_CUBIN)
        add_target(info, target);
    else
        info->has_other_code = true;
}

/* The padded end of a string, given the place of its offset and length. */
static uint64_t end_of_string(struct bytes header, uint64_t place)
{
    uint64_t offset = field(header, place, 4);

    return offset ? (offset + field(header, place + 4, 4) + 8) / 8 * 8 : 0;
}

/* `fatbinary --concat` packs several entries into one, whose header lists their headers. The inner headers
 * have no size field: each ends after its identifier and options. */
static void add_concatenated_entries(struct bytes header, struct image_info *info)
{
    uint64_t list = field(header, 20, 4), count = field(header, list, 4), position = list + 8;

    if (!count) info->has_other_code = true;
    for (; count && count <= FATBIN_MAX_ENTRIES; count--)
    {
        struct bytes inner;
        uint64_t size = FATBIN_FULL_ENTRY_SIZE, options;

        if (position + size > header.size) break;
        inner = (struct bytes){header.data + position, header.size - position};
        add_entry(inner, info);
        options = field(inner, 20, 4);
        if (end_of_string(inner, 32) > size) size = end_of_string(inner, 32);
        if (options && end_of_string(inner, options) > size) size = end_of_string(inner, options);
        position += size;
    }
    if (count) info->has_other_code = true;
}

static void examine_fatbin(struct bytes bytes, struct image_info *info)
{
    uint64_t entry = field(bytes, 6, 2);

    extend(info, 0, FATBIN_HEADER_SIZE);
    extend(info, entry, field(bytes, 8, 8));
    for (int count = 0; entry < info->size && entry + FATBIN_ENTRY_SIZE <= bytes.size; count++)
    {
        struct bytes header = {bytes.data + entry, field(bytes, entry + 4, 4)};
        uint64_t payload = field(bytes, entry + 8, 8);

        info->damaged = header.size < FATBIN_ENTRY_SIZE || payload > info->size - entry ||
                        header.size > info->size - entry - payload;
        if (info->damaged || payload > bytes.size || header.size > bytes.size - entry) return;
        if (count == FATBIN_MAX_ENTRIES)
        {
            info->has_other_code = true;
            return;
        }
        if (field(header, 0, 2) == FATBIN_ENTRY_CONCATENATED)
            add_concatenated_entries(header, info);
        else
            add_entry(header, info);
        entry += header.size + payload;
    }
}

static void check_note(struct bytes bytes, uint64_t name_offset, struct image_info *info)
{
    char name[sizeof(info->foreign_note)] = "unnamed";

    for (size_t i = 0; i < sizeof(name) - 1 && field(bytes, name_offset + i, 1); i++)
    {
        int c = (int)field(bytes, name_offset + i, 1);

        name[i] = c > ' ' && c <= '~' ? c : '?';
        name[i + 1] = 0;
    }
    if (!*info->foreign_note && strncmp(name, ".note.nv.", 9) != 0)
        memcpy(info->foreign_note, name, sizeof(name));
}

/* From CUDA 13 on, an attribute in the section .nv.compat tells sm_90a from sm_90. */
static bool is_for_one_gpu(struct bytes bytes, uint64_t section)
{
    uint64_t offset = field(bytes, section + 24, 8), size = field(bytes, section + 32, 8);

    if (offset > bytes.size || size > bytes.size - offset) return false;
    for (uint64_t position = offset; position + 4 <= offset + size; position += 4)
    {
        if (field(bytes, position + 1, 1) == COMPAT_FOR_ONE_GPU) return field(bytes, position + 2, 1);
        if (field(bytes, position, 1) == COMPAT_FORMAT_SIZED) position += field(bytes, position + 2, 2);
    }
    return false;
}

static void examine_cubin(struct bytes bytes, struct image_info *info)
{
    uint64_t sections = field(bytes, 40, 8), count = field(bytes, 60, 2), flags = field(bytes, 48, 4);
    uint64_t names = field(bytes, sections + field(bytes, 62, 2) * ELF_SECTION_SIZE + 24, 8), compat = 0;
    bool is_abi_8 = field(bytes, 8, 1) >= 8;

    extend(info, 0, ELF_HEADER_SIZE);
    if (info->size > bytes.size) return;
    /* Version 8 of the ABI moved the architecture up by a byte. */
    add_target(info, (struct image_target){.architecture = (is_abi_8 ? flags >> 8 : flags) & 0xff});
    if (flags & (is_abi_8 ? ELF_ABI_8_FOR_ONE_GPU : ELF_ABI_7_FOR_ONE_GPU)) info->targets->variant = 'a';
    extend(info, field(bytes, 32, 8), field(bytes, 54, 2) * field(bytes, 56, 2));
    extend(info, sections, count * ELF_SECTION_SIZE);
    if (info->size > bytes.size) return;

    info->damaged = !names;
    for (uint64_t section = sections; count--; section += ELF_SECTION_SIZE)
    {
        uint64_t type = field(bytes, section + 4, 4);

        if (type == ELF_SECTION_NOTE) check_note(bytes, names + field(bytes, section, 4), info);
        if (type == ELF_SECTION_COMPAT) compat = section;
        /* Some of NVIDIA's own section types take no room in the file either. */
        if (type < ELF_SECTION_NOBITS)
            extend(info, field(bytes, section + 24, 8), field(bytes, section + 32, 8));
    }
    if (compat && is_for_one_gpu(bytes, compat)) info->targets->variant = 'a';
}

static bool skip_word(struct bytes text, uint64_t *position, const char *word)
{
    size_t length = strlen(word);

    while (isspace((int)field(text, *position, 1))) ++*position;
    if (text.size - *position < length || memcmp(text.data + *position, word, length) != 0) return false;
    *position += length;
    return true;
}

static unsigned int read_number(struct bytes text, uint64_t *position)
{
    unsigned int number = 0;

    skip_word(text, position, "");
    while (isdigit((int)field(text, *position, 1))) number = number * 10 + (text.data[(*position)++] - '0');
    return number;
}

static void skip_past(struct bytes text, uint64_t *position, const char *end)
{
    size_t length = strlen(end);

    while (text.size - *position >= length && memcmp(text.data + *position, end, length) != 0) ++*position;
    *position = text.size - *position >= length ? *position + length : text.size;
}

static void examine_text(struct bytes text, struct image_info *info)
{
    unsigned int version = 0, architecture = 0;
    const uint8_t *terminator = memchr(text.data, 0, text.size);
    int64_t depth = 0;
    char variant = 0;

    if (terminator) text.size = terminator - text.data;
    for (uint64_t position = 0; position < text.size;)
    {
        uint8_t first = text.data[position];

        /* Most bytes start nothing. Only the first .target counts. */
        if (architecture && first != '/')
        {
            depth += (first == '{') - (first == '}');
            position++;
        }
        else if (skip_word(text, &position, "//"))
            skip_past(text, &position, "\n");
        else if (skip_word(text, &position, "/*"))
            skip_past(text, &position, "*/");
        else if (!version && skip_word(text, &position, ".version"))
        {
            version = read_number(text, &position) * 10;
            if (skip_word(text, &position, ".")) version += read_number(text, &position);
        }
        else if (!version)
            return; /* PTX must start with its version */
        else if (skip_word(text, &position, ".target") && skip_word(text, &position, "sm_"))
        {
            architecture = read_number(text, &position);
            if (field(text, position, 1) == 'a' || field(text, position, 1) == 'f')
                variant = (char)text.data[position];
        }
        else if (position < text.size)
        {
            uint8_t c = text.data[position++];

            depth += (c == '{') - (c == '}');
        }
    }
    if (!version) return;
    info->kind = IMAGE_PTX;
    info->size = text.size;
    info->truncated = depth > 0;
    add_target(info, (struct image_target){architecture, version, variant, text.size});
}

struct image_info examine_image(const void *data, size_t available)
{
    struct bytes bytes = {data, available};
    struct image_info info = {0};

    if (field(bytes, 0, 4) == FATBIN_MAGIC)
    {
        info.kind = IMAGE_FATBIN;
        examine_fatbin(bytes, &info);
    }
    else if (field(bytes, 0, 4) == ELF_MAGIC &&
             (available < ELF_HEADER_SIZE || field(bytes, 18, 2) == ELF_MACHINE_CUDA))
    {
        info.kind = IMAGE_CUBIN;
        examine_cubin(bytes, &info);
    }
    else if (available)
        examine_text(bytes, &info);
    info.truncated |= info.size > available;
    return info;
}

/* Plain PTX serves any later GPU, machine code only those of its own major version. */
bool fits_gpu(const struct image_target *target, unsigned int gpu)
{
    if (target->variant == 'a') return target->architecture == gpu;
    return target->architecture <= gpu &&
           ((target->ptx_version && !target->variant) || target->architecture / 10 == gpu / 10);
}

bool needs_compiling(const struct image_info *info, unsigned int gpu)
{
    bool has_ptx = false;

    for (const struct image_target *target = info->targets; target < info->targets + info->target_count;
         target++)
    {
        if (!fits_gpu(target, gpu)) continue;
        if (!target->ptx_version) return false;
        has_ptx = true;
    }
    return has_ptx;
}

/* CUDA 11.0 has PTX 7.0, and with few exceptions the two versions advance together. */
unsigned int newest_ptx(int cuda_version)
{
    unsigned int major = cuda_version / 1000, minor = cuda_version % 1000 / 10;

    if (major == 10) minor += 3;
    if (major == 12 && minor >= 6) minor--;
    return (major - 4) * 10 + minor;
}
