/* The device code of the tests. It is embedded, since winetest runs the program with no other file. */

#include "common.h"

#define EMBED(name, file)                                                                                    \
    __asm__(".data\n.balign 16\n" #name "_bytes: .incbin \"" file "\"\n" #name "_end: .byte 0\n.balign 8\n"  \
            ".globl " #name "\n" #name ": .quad " #name "_bytes, " #name "_end - " #name "_bytes\n.text\n"); \
    extern struct image name

EMBED(kernels_ptx, "kernels.ptx");
EMBED(caller_ptx, "caller.ptx");
EMBED(callee_ptx, "callee.ptx");
EMBED(kernels_fatbin, "kernels.fatbin");
EMBED(ptx_fatbin, "ptx.fatbin");
EMBED(cubin_75, "sm_75.cubin");
EMBED(caller_75, "sm_75.caller");
EMBED(cubin_80, "sm_80.cubin");
EMBED(caller_80, "sm_80.caller");
EMBED(cubin_90, "sm_90.cubin");
EMBED(caller_90, "sm_90.caller");
EMBED(cubin_100, "sm_100.cubin");
EMBED(caller_100, "sm_100.caller");
EMBED(cubin_120, "sm_120.cubin");
EMBED(caller_120, "sm_120.caller");

#define GENERATIONS 13
#define BY_GENERATION(name)                                                                                  \
    (const struct image[GENERATIONS])                                                                        \
    {                                                                                                        \
        [7] = name##_75, [8] = name##_80, [9] = name##_90, [10] = name##_100, [12] = name##_120              \
    }

/* 0 if there are no images for it. */
static int gpu_generation(void)
{
    int major = 0, minor = 0;

    CHECK(cuDeviceComputeCapability(&major, &minor, 0));
    return major < GENERATIONS && major * 10 + minor >= 75 ? major : 0;
}

struct image kernels_cubin(bool for_this_gpu)
{
    int generation = gpu_generation();

    return BY_GENERATION(cubin)[for_this_gpu ? generation : generation == 8 ? 9 : 8];
}

struct image caller_cubin(void)
{
    return BY_GENERATION(caller)[gpu_generation()];
}

struct image add_elf_note(struct image cubin)
{
    static const char note[] = "\x0f\0\0\0\4\0\0\0\1\0\0\0LLVMOMPOFFLOAD\0\0001.0", name[16] = ".note.openmp";
    struct section
    {
        uint32_t name, type;
        uint64_t flags, address, offset, size;
        uint32_t link, info;
        uint64_t alignment, entry_size;
    } * sections, *names;
    char *image = calloc(3, cubin.size + 256);
    uint16_t *count = (uint16_t *)(image + 60);
    uint64_t *table = (uint64_t *)(image + 40);
    size_t note_offset = (cubin.size + 7) & ~7, end;

    /* Behind the old contents go the note, the section table with one more entry, and the section names. */
    memcpy(image, cubin.data, cubin.size);
    memcpy(image + note_offset, note, sizeof(note));
    sections = memcpy(image + note_offset + sizeof(note), cubin.data + *table, *count * sizeof(*sections));
    *table = (char *)sections - image;
    names = &sections[*(uint16_t *)(image + 62)];
    sections[(*count)++] = (struct section){
        .name = names->size, .type = 7, .offset = note_offset, .size = sizeof(note), .alignment = 4};
    end = (char *)(sections + *count) - image;
    memcpy(image + end, cubin.data + names->offset, names->size);
    memcpy(image + end + names->size, name, sizeof(name));
    names->offset = end;
    names->size += sizeof(name);
    return (struct image){image, end + names->size};
}

CUfunction load_kernel(const char *name)
{
    CUfunction function = NULL;
    CUmodule module = NULL;

    CHECK(cuModuleLoadData(&module, kernels_ptx.data));
    CHECK(cuModuleGetFunction(&function, module, name));
    return function;
}

void check_fill_kernel(CUmodule module, const char *what)
{
    uint64_t values[256] = {0}, step = 0x100000001b3, wrong = 0;
    CUfunction fill = NULL;
    CUdeviceptr output = 0;

    if (!need_gpu(what)) return;
    CHECK(cuModuleGetFunction(&fill, module, "fill"));
    CHECK(cuMemAlloc_v2(&output, sizeof(values)));
    CHECK(cuLaunchKernel(fill, 2, 1, 1, ARRAY_SIZE(values) / 2, 1, 1, 0, NULL, (void *[]){&output, &step},
                         NULL));
    CHECK(cuMemcpyDtoH_v2(values, output, sizeof(values)));
    CHECK(cuMemFree_v2(output));
    for (size_t i = 0; i < ARRAY_SIZE(values); i++) wrong += values[i] != (i + 1) * step;
    ok(!wrong, "%s: the kernel wrote %d wrong values\n", what, (int)wrong);
}
