/* The settings of the debug options, and the files that they write. */

#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#include "options.h"

static const char *quoted_wide(struct line *storage, const WCHAR *text)
{
    char *bytes = narrow(CP_UTF8, text);

    quoted(storage, bytes);
    free(bytes);
    return storage->text;
}

bool read_switch(const WCHAR *variable)
{
    static const WCHAR *const words[] = {L"0", L"1", L"off", L"on", L"no", L"yes", L"false", L"true"};
    WCHAR *value = read_setting(variable);
    size_t word = 0;

    while (value && word < ARRAY_SIZE(words) && _wcsicmp(value, words[word]) != 0) word++;
    if (word == ARRAY_SIZE(words))
        ERR("%ls is %s, not 1 or 0; leaving it off", variable, quoted_wide(&(struct line){0}, value));
    free(value);
    return word % 2;
}

void report_output_error(const char *variable, const WCHAR *path)
{
    DWORD error = GetLastError();

    ERR("%s is off: cannot write %s (%s %lu)", variable, quoted_wide(&(struct line){0}, path),
        error == ERROR_DISK_FULL ? "the disk is full, error" : "error", error);
}

static bool make_folders(WCHAR *path)
{
    DWORD attributes;

    for (WCHAR *slash = path; (slash = wcschr(slash + 1, '\\')); *slash = '\\')
    {
        *slash = 0;
        CreateDirectoryW(path, NULL);
    }
    if (CreateDirectoryW(path, NULL)) return true;
    if (GetLastError() != ERROR_ALREADY_EXISTS && GetLastError() != ERROR_ACCESS_DENIED) return false;
    return (attributes = GetFileAttributesW(path)) != INVALID_FILE_ATTRIBUTES &&
           (attributes & FILE_ATTRIBUTE_DIRECTORY);
}

/* Wine takes /tmp/new for a Unix path only if it exists, and otherwise for a path on the current drive. */
static bool find_folder(const WCHAR *setting, WCHAR *folder)
{
    char *bytes = narrow(CP_UNIXCP, setting), *in_home = bytes ? expand_home(bytes) : NULL;
    WCHAR *converted =
        in_home || (bytes && *bytes == '/') ? wine_get_dos_file_name(in_home ? in_home : bytes) : NULL;
    DWORD length = GetFullPathNameW(converted ? converted : setting, MAX_NT_PATH, folder, NULL);

    HeapFree(GetProcessHeap(), 0, converted);
    free(in_home);
    free(bytes);
    return length && length < MAX_NT_PATH;
}

/* Why the setting would lead to another folder than was meant, or NULL. */
static const char *find_misreading(const WCHAR *variable, const WCHAR *setting)
{
    char name[32];

    snprintf(name, sizeof(name), "%ls", variable);
    if (locale_mangles(unix_variable(name)) || (*setting == '~' && locale_mangles(unix_variable("HOME"))))
        return "Wine cannot spell the folder's name in this locale; set LC_ALL=C.UTF-8";
    if (*setting == '~' && (!wcschr(L"/\\", setting[1]) || !unix_variable("HOME")))
        return "only ~ and ~/ are expanded, from HOME; give the whole path";
    return NULL;
}

/* Appends \PROGRAM-PID. The PID is the Unix one, since Windows ids repeat from run to run. */
static void add_process_name(WCHAR *folder)
{
    WCHAR *name = folder + wcslen(folder), *program = name + 1, *dot;

    GetModuleFileNameW(NULL, program, MAX_NT_PATH);
    if (wcsrchr(program, '\\')) program = wcsrchr(program, '\\') + 1;
    if ((dot = wcsrchr(program, '.'))) *dot = 0;
    if (name[-1] != '\\') *name++ = '\\';
    wmemmove(name, program, wcslen(program) + 1);
    swprintf(name + wcslen(name), 16, L"-%d", unixlib.unix_pid);
}

WCHAR *output_stem(const WCHAR *variable)
{
    WCHAR *setting = read_setting(variable),
          *path = setting ? calloc(2 * MAX_NT_PATH + 32, sizeof(*path)) : NULL, *stem = NULL;
    const char *misreading = setting ? find_misreading(variable, setting) : NULL;

    if (misreading)
        ERR("%ls is off: %s", variable, misreading);
    else if (path && find_folder(setting, path) && make_folders(path))
    {
        add_process_name(path);
        stem = _wcsdup(path);
    }
    else if (setting)
    {
        DWORD error = GetLastError();

        ERR("%ls is off: cannot make the folder %s (error %lu)", variable,
            quoted_wide(&(struct line){0}, setting), error);
    }
    free(path);
    free(setting);
    return stem;
}

HANDLE create_output(const WCHAR *stem, const WCHAR *extension)
{
    WCHAR *path = malloc((wcslen(stem) + 32) * sizeof(*path));
    DWORD error = path ? ERROR_FILE_EXISTS : ERROR_NOT_ENOUGH_MEMORY;
    HANDLE file = NULL;

    for (unsigned int earlier = 0; error == ERROR_FILE_EXISTS; earlier++)
    {
        WCHAR *suffix = wcscpy(path, stem) + wcslen(stem);

        if (earlier) suffix += swprintf(suffix, 16, L"-%u", earlier);
        swprintf(suffix, 16, L".%ls", extension);
        file = CreateFileW(path, GENERIC_READ | GENERIC_WRITE | DELETE, FILE_SHARE_READ | FILE_SHARE_DELETE,
                           NULL, CREATE_NEW, 0, NULL);
        error = file == INVALID_HANDLE_VALUE ? GetLastError() : ERROR_SUCCESS;
    }
    free(path);
    SetLastError(error);
    return error ? NULL : file;
}

bool write_all(HANDLE file, const void *data, size_t size)
{
    for (DWORD written; size; size -= written, data = (const char *)data + written)
        if (!WriteFile(file, data, min(size, 1u << 30), &written, NULL)) return false;
    return true;
}
