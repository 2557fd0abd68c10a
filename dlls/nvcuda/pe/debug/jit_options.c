/* NVCUDA_JIT: options for the driver's PTX compiler, merged with the program's own. */

#include <stdlib.h>
#include <string.h>

#include "image_loads.h"

#define ROOM_FOR_OURS 8

static const struct
{
    const char *flag;
    CUjit_option option;
    uintptr_t value;
} flags[] = {
    {"-O0", CU_JIT_OPTIMIZATION_LEVEL, 0}, {"-O1", CU_JIT_OPTIMIZATION_LEVEL, 1},
    {"-O2", CU_JIT_OPTIMIZATION_LEVEL, 2}, {"-O3", CU_JIT_OPTIMIZATION_LEVEL, 3},
    {"-O4", CU_JIT_OPTIMIZATION_LEVEL, 4}, {"-ori", CU_JIT_NEW_SM3X_OPT, 1},
    {"-g", CU_JIT_GENERATE_DEBUG_INFO, 1}, {"-lineinfo", CU_JIT_GENERATE_LINE_INFO, 1},
};

static struct jit_options setting;
static struct line setting_text;

bool jit_options_attach(void)
{
    WCHAR *wide = read_setting(L"NVCUDA_JIT");
    char *text = wide ? narrow(CP_UTF8, wide) : NULL, *rest = NULL;
    struct line unknown = {0};

    for (char *word = text ? strtok_r(text, " \t,", &rest) : NULL; word; word = strtok_r(NULL, " \t,", &rest))
    {
        size_t i = 0;

        while (i < ARRAY_SIZE(flags) && _stricmp(word, flags[i].flag) != 0) i++;
        if (i < ARRAY_SIZE(flags))
        {
            set_jit_option(&setting, flags[i].option, flags[i].value);
            line_add(&setting_text, " %s", flags[i].flag);
        }
        else
            line_add(&unknown, " %s", debugstr(word));
    }
    /* The compiler makes debug information only without optimization. */
    if (get_jit_option(&setting, CU_JIT_GENERATE_DEBUG_INFO) &&
        !get_jit_option(&setting, CU_JIT_OPTIMIZATION_LEVEL))
        set_jit_option(&setting, CU_JIT_OPTIMIZATION_LEVEL, 0);
    if (unknown.length) ERR("NVCUDA_JIT takes -O0 to -O4, -ori, -g and -lineinfo; ignoring%s", unknown.text);
    free(text);
    free(wide);
    return setting.count;
}

bool copy_jit_options(struct jit_options *jit, unsigned int count, const CUjit_option *options, void **values)
{
    jit->count = jit->program_count = 0;
    jit->program_values = values;
    if (!count) return true;
    if (count > MAX_JIT_OPTIONS - ROOM_FOR_OURS || IsBadReadPtr(options, count * sizeof(*options)) ||
        IsBadReadPtr(values, count * sizeof(*values)))
        return false;
    jit->count = jit->program_count = count;
    memcpy(jit->options, options, count * sizeof(*options));
    memcpy(jit->values, values, count * sizeof(*values));
    return true;
}

static unsigned int find_option(const struct jit_options *jit, CUjit_option option)
{
    unsigned int index = 0;

    while (index < jit->count && jit->options[index] != option) index++;
    return index;
}

void set_jit_option(struct jit_options *jit, CUjit_option option, uintptr_t value)
{
    unsigned int index = find_option(jit, option);

    if (index == jit->count) jit->options[jit->count++] = option;
    jit->values[index] = (void *)value;
}

void *get_jit_option(const struct jit_options *jit, CUjit_option option)
{
    unsigned int index = find_option(jit, option);

    return index < jit->count ? jit->values[index] : NULL;
}

void apply_jit_setting(struct jit_options *jit)
{
    for (unsigned int i = 0; i < setting.count; i++)
        set_jit_option(jit, setting.options[i], (uintptr_t)setting.values[i]);
}

static bool is_output(CUjit_option option)
{
    return option == CU_JIT_THREADS_PER_BLOCK || option == CU_JIT_WALL_TIME ||
           option == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES || option == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES;
}

void return_jit_outputs(const struct jit_options *jit)
{
    for (unsigned int i = 0; i < jit->program_count; i++)
        if (is_output(jit->options[i]) && jit->program_values[i] != jit->values[i])
            jit->program_values[i] = jit->values[i];
}

void drop_jit_outputs(struct jit_options *jit)
{
    unsigned int kept = 0;

    for (unsigned int i = 0; i < jit->count; i++)
    {
        if (is_output(jit->options[i]) || jit->options[i] == CU_JIT_INFO_LOG_BUFFER ||
            jit->options[i] == CU_JIT_ERROR_LOG_BUFFER)
            continue;
        jit->options[kept] = jit->options[i];
        jit->values[kept++] = jit->values[i];
    }
    jit->count = kept;
    jit->program_count = 0;
}

void report_jit_refused(const struct call *call, CUresult result)
{
    ONCE(ERR("the driver refuses NVCUDA_JIT%s in %s (%s); such loads go without it", setting_text.text,
             function_of(call)->name, result_name(&this_library, result)));
}
