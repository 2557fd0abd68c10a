/* Tells the user that the driver is compiling, and how to have that done beforehand. */

#include <stdlib.h>
#include <string.h>

#include "images.h"

#define MAX_FILE_NAME 2048
#define MAX_WORD 280 /* so that two words and the message fit a log line */

/* Adds the text, quoted for a shell; or the placeholder, if the text is missing, too long or unprintable. */
static void add_word(struct line *line, const char *text, const char *placeholder)
{
    struct line word = {0};
    bool is_usable = text;

    for (const char *c = text; is_usable && *c; c++)
    {
        if (*c == '\'') line_add(&word, "'\\'");
        line_add(&word, "%c", *c);
        is_usable = (unsigned char)*c >= ' ' && *c != '\x7f' && word.length < MAX_WORD;
    }
    line_add(line, is_usable ? "'%s'" : "%s", is_usable ? word.text : placeholder);
}

static void add_command(struct line *line, const char *path)
{
    const char *cache = unix_getenv("CUDA_CACHE_PATH");

    if (cache && *cache)
    {
        line_add(line, "CUDA_CACHE_PATH=");
        add_word(line, cache, "FOLDER");
        line_add(line, " ");
    }
    line_add(line, "nvcuda-setup warm ");
    add_word(line, path, "FILE");
}

void report_long_compiling(const WCHAR *file, const void *address, unsigned int seconds, bool is_linked)
{
    const DWORD flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    WCHAR module_file[MAX_FILE_NAME] = L"";
    struct line command = {0}, name = {0};
    HMODULE module = NULL;
    char *path;

    if (!file && !GetModuleHandleExW(flags, address, &module)) module = NULL;
    if (!file) GetModuleFileNameW(module, module_file, MAX_FILE_NAME);
    path = unix_path(file ? file : module_file);
    add_word(&name, path ? strrchr(path, '/') + 1 : NULL, "a file");
    if (path && !file && !module) *strrchr(path, '/') = 0;
    add_command(&command, path);
    if (is_linked)
        ERR("the driver has spent %u s compiling PTX, now that of %s for a link; that is no hang, and "
            "nvcuda-setup warm cannot do it beforehand",
            seconds, name.text);
    else if (file || module)
        ERR("the driver has spent %u s compiling PTX, now that of %s; that is no hang. To compile on all "
            "cores beforehand, run this, or give it the program's folder: %s",
            seconds, name.text, command.text);
    else
        ERR("the driver has spent %u s compiling PTX, now some that %s has in memory; that is no hang. If it "
            "comes from the program's files, this compiles on all cores beforehand: %s",
            seconds, name.text, command.text);
    free(path);
}
