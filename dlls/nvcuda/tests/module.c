/* Good and bad images, through each loader. */

#include <ctype.h>

#include "common.h"

#define FILE_NAME "nvcuda_test_image.bin"

struct jit
{
    CUjit_option options[7];
    void *values[7];
    char info[2048], errors[2048];
};

struct sample
{
    const char *name;
    struct image image;
    CUjitInputType type;
    enum
    {
        GOOD,
        BAD,
        FINISHED,   /* good, but no longer linkable */
        UNFINISHED, /* good only once linked */
        UP_TO_THE_DRIVER
    } quality;
};

static void prepare(struct jit *jit)
{
    *jit = (struct jit){{CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, CU_JIT_ERROR_LOG_BUFFER,
                         CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_LOG_VERBOSE, CU_JIT_OPTIMIZATION_LEVEL,
                         CU_JIT_WALL_TIME},
                        {jit->info, (void *)sizeof(jit->info), jit->errors, (void *)sizeof(jit->errors),
                         (void *)1, (void *)3, NULL},
                        "",
                        ""};
}

/* Cuts the folders off our file's name, and the figure off each time. */
static const char *masked(char *log)
{
    char *found;

    for (char *rest = log; (found = strstr(rest, "/" FILE_NAME));)
    {
        for (rest = found; rest > log && !strchr(" '\n", rest[-1]);) rest--;
        memmove(rest, found + 1, strlen(found + 1) + 1);
    }
    for (char *rest = log; (found = strstr(rest, " ms")); rest += 3)
    {
        for (rest = found; rest > log && (isdigit((unsigned char)rest[-1]) || rest[-1] == '.');) rest--;
        memmove(rest, found, strlen(found) + 1);
    }
    return log;
}

static void report(const struct sample *sample, const char *loader, CUresult result, CUmodule module,
                   struct jit *jit)
{
    char what[128];

    snprintf(what, sizeof(what), "%s by %s", sample->name, loader);
    if (sample->quality != UP_TO_THE_DRIVER && (sample->quality != FINISHED || !strstr(loader, "Link")))
        ok(!result == (sample->quality != BAD), "%s returned %d\n", what, result);
    OBSERVE(what, result);
    if (jit && need_gpu("the JIT's logs"))
        observe("logs of %s = %s // %s", what, masked(jit->info), masked(jit->errors));
    if (!result) check_fill_kernel(module, what);
}

static void report_module(const struct sample *sample, const char *loader, CUresult result,
                          const CUmodule *module, struct jit *jit)
{
    report(sample, loader, result, *module, jit);
    if (!result) CHECK(cuModuleUnload(*module));
}

static void test_modules(const struct sample *sample)
{
    CUmodule module = NULL;
    struct jit jit;

    report_module(sample, "cuModuleLoad", cuModuleLoad(&module, FILE_NAME), &module, NULL);
    report_module(sample, "cuModuleLoadData", cuModuleLoadData(&module, sample->image.data), &module, NULL);
    prepare(&jit);
    report_module(
        sample, "cuModuleLoadDataEx",
        cuModuleLoadDataEx(&module, sample->image.data, ARRAY_SIZE(jit.options), jit.options, jit.values),
        &module, &jit);
    if (sample->type == CU_JIT_INPUT_FATBINARY)
        report_module(sample, "cuModuleLoadFatBinary", cuModuleLoadFatBinary(&module, sample->image.data),
                      &module, NULL);
}

static void test_library(const struct sample *sample, bool from_file)
{
    CUlibrary library = NULL;
    CUmodule module = NULL;
    CUresult result;
    struct jit jit;

    if (!need_version(12000, "libraries")) return;
    prepare(&jit);
    if (from_file)
        result = cuLibraryLoadFromFile(&library, FILE_NAME, jit.options, jit.values, ARRAY_SIZE(jit.options),
                                       NULL, NULL, 0);
    else
        result = cuLibraryLoadData(&library, sample->image.data, jit.options, jit.values,
                                   ARRAY_SIZE(jit.options), NULL, NULL, 0);
    /* A library may be loaded lazily, and fail only now. */
    if (!result) result = cuLibraryGetModule(&module, library);
    report(sample, from_file ? "cuLibraryLoadFromFile" : "cuLibraryLoadData", result, module, &jit);
    if (library) CHECK(cuLibraryUnload(library));
}

static void test_link(const struct sample *sample, bool from_file)
{
    CUlinkState link = NULL;
    CUmodule module = NULL;
    void *cubin = NULL;
    CUresult result;
    struct jit jit;
    size_t size;

    prepare(&jit);
    CHECK(cuLinkCreate_v2(ARRAY_SIZE(jit.options), jit.options, jit.values, &link));
    if (from_file)
        result = cuLinkAddFile_v2(link, sample->type, FILE_NAME, 0, NULL, NULL);
    else
        result = cuLinkAddData_v2(link, sample->type, (void *)sample->image.data, sample->image.size + 1,
                                  "sample", 0, NULL, NULL);
    if (!result && sample->quality == UNFINISHED)
        result = cuLinkAddData_v2(link, CU_JIT_INPUT_PTX, (void *)callee_ptx.data, callee_ptx.size + 1,
                                  "callee", 0, NULL, NULL);
    if (!result) result = cuLinkComplete(link, &cubin, &size);
    if (!result) result = cuModuleLoadData(&module, cubin);
    report_module(sample, from_file ? "cuLinkAddFile" : "cuLinkAddData", result, &module, &jit);
    CHECK(cuLinkDestroy(link));
}

static void test_sample(struct sample sample)
{
    if (!sample.image.data)
    {
        skip("%s: there is none for this GPU\n", sample.name);
        return;
    }
    write_file(FILE_NAME, sample.image.data, sample.image.size);
    if (sample.quality != UNFINISHED)
    {
        test_modules(&sample);
        test_library(&sample, true);
        test_library(&sample, false);
    }
    test_link(&sample, true);
    test_link(&sample, false);
    remove(FILE_NAME);
}

static struct image text(const char *ptx)
{
    return (struct image){ptx, strlen(ptx)};
}

START_TEST(module)
{
    struct image cubin, noted = {0};
    char half_ptx[400] = "";
    CUmodule module;

    set_variable("CUDA_CACHE_DISABLE", "1");
    if (!start_cuda()) return;
    if ((cubin = kernels_cubin(true)).data) noted = add_elf_note(cubin);

    test_sample((struct sample){"PTX", kernels_ptx, CU_JIT_INPUT_PTX, GOOD});
    test_sample((struct sample){"two PTX files", caller_ptx, CU_JIT_INPUT_PTX, UNFINISHED});
    test_sample(
        (struct sample){"a relocatable cubin and PTX", caller_cubin(), CU_JIT_INPUT_CUBIN, UNFINISHED});
    test_sample((struct sample){"a fatbin of PTX", ptx_fatbin, CU_JIT_INPUT_FATBINARY, GOOD});
    test_sample((struct sample){"a cubin", cubin, CU_JIT_INPUT_CUBIN, FINISHED});
    test_sample((struct sample){"a fatbin", kernels_fatbin, CU_JIT_INPUT_FATBINARY, FINISHED});
    test_sample((struct sample){"a cubin with a note", noted, CU_JIT_INPUT_CUBIN, UP_TO_THE_DRIVER});
    test_sample((struct sample){"another GPU's cubin", kernels_cubin(false), CU_JIT_INPUT_CUBIN, BAD});
    test_sample((struct sample){
        "wrong PTX", text(".version 6.3\n.target sm_52\n.address_size 64\n.entry fill() { nonsense; }\n"),
        CU_JIT_INPUT_PTX, BAD});
    test_sample((struct sample){"future PTX", text(".version 99.0\n.target sm_52\n.address_size 64\n"),
                                CU_JIT_INPUT_PTX, BAD});
    memcpy(half_ptx, kernels_ptx.data, sizeof(half_ptx) - 1);
    test_sample((struct sample){"truncated PTX", text(half_ptx), CU_JIT_INPUT_PTX, BAD});
    OBSERVE("NULL image", cuModuleLoadData(&module, NULL));
    free((void *)noted.data);
#ifdef _WIN32
    /* Driver 580 faults on this file, which kills a Linux program. */
    write_file(FILE_NAME, kernels_cubin(false).data, kernels_cubin(false).size / 2);
    ok(cuModuleLoad(&module, FILE_NAME), "half a cubin loaded\n");
    remove(FILE_NAME);
#endif
}
