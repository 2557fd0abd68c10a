/* See module.h. */

#include "module.h"

#define FATBIN_WRAPPER_MAGIC 0x466243b1

static struct module
{
    struct
    {
        int magic, version;
        const void *image, *unused;
    } wrapper;
    void **handle;
    void (*unregister)(void **);
} modules[2];
static size_t module_count;

static void *read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    void *bytes;
    long size;

    require(file && !fseek(file, 0, SEEK_END) && (size = ftell(file)) > 0, "cannot open %s\n", path);
    bytes = allocate(size, 1);
    require(!fseek(file, 0, SEEK_SET) && fread(bytes, size, 1, file) == 1, "cannot read %s\n", path);
    fclose(file);
    return bytes;
}

static void unregister_last_module(void)
{
    struct module *module = &modules[--module_count];

    module->unregister(module->handle);
}

void register_module(const struct runtime *runtime, const struct device_symbol *const *symbols)
{
    void **(*__cudaRegisterFatBinary)(void *wrapper);
    void (*__cudaRegisterFunction)(void **handle, const void *key, const char *device_function,
                                   const char *name, int thread_limit, void *, void *, void *, void *,
                                   void *);
    void (*__cudaRegisterVar)(void **handle, const void *key, const char *device_address, const char *name,
                              int is_extern, size_t size, int is_constant, int is_global);
    void (*__cudaRegisterFatBinaryEnd)(void **handle);
    struct module *module;

    require(module_count < ARRAY_SIZE(modules), "too many modules\n");
    LOAD_FUNCTION(runtime->library, __cudaRegisterFatBinary);
    LOAD_FUNCTION(runtime->library, __cudaRegisterFunction);
    LOAD_FUNCTION(runtime->library, __cudaRegisterVar);
    LOAD_FUNCTION(runtime->library, __cudaRegisterFatBinaryEnd);

    module = &modules[module_count];
    module->unregister = required_symbol(runtime->library, "__cudaUnregisterFatBinary");
    module->wrapper.magic = FATBIN_WRAPPER_MAGIC;
    module->wrapper.version = 1;
    module->wrapper.image = read_file(required_variable("NVCUDA_TEST_KERNELS"));
    module->handle = __cudaRegisterFatBinary(&module->wrapper);
    for (const struct device_symbol *symbol; (symbol = *symbols); symbols++)
    {
        const char *name = symbol->name;

        if (symbol->constant_size)
            __cudaRegisterVar(module->handle, symbol, name, name, 0, symbol->constant_size, 1, 0);
        else
            __cudaRegisterFunction(module->handle, symbol, name, name, -1, NULL, NULL, NULL, NULL, NULL);
    }
    __cudaRegisterFatBinaryEnd(module->handle);
    module_count++;
    atexit(unregister_last_module);
}
