/* Hands the driver its variables from the Windows environment, which getenv() cannot see. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base.h"

static bool is_listed(const char *const *list, const char *name)
{
    while (*list && strcmp(*list, name) != 0) list++;
    return *list;
}

/* Whether Wine's conversion of the bytes equals the text, or (unless whole is set) the start of the text. */
static bool converts_to(const char *bytes, const WCHAR *text, bool whole)
{
    WCHAR *wide = bytes ? widen(CP_UNIXCP, bytes) : NULL;
    bool same = wide && !wcsncmp(wide, text, wcslen(wide) + whole);

    free(wide);
    return same;
}

/* Returns the variable's path in Unix form, for free(). Logs the cause and returns NULL if there is none. */
static char *convert_path(const char *name, const char *value, const WCHAR *given)
{
    bool is_intact = converts_to(value, given, false);
    WCHAR *wide = NULL;
    char *path = NULL;

    if (is_intact && (!*value || *value == '/' || !strcmp(value, "stdout") || !strcmp(value, "stderr")))
        return _strdup(value);
    if (is_intact && (path = expand_home(value))) return path;
    if (!is_intact || locale_mangles(value))
        ERR("ignoring %s: Wine cannot spell %s in this locale; set LC_ALL=C.UTF-8", name, debugstr(value));
    else if (!(wide = widen(CP_UNIXCP, value)) || !(path = unix_path(wide)))
        ERR("ignoring %s: %s is on no drive of this prefix", name, debugstr(value));
    free(wide);
    return path;
}

/* For free(). An inherited value keeps its Unix bytes, which converting back might not restore. */
static char *original_bytes(const char *name, const WCHAR *value)
{
    const char *original = unix_variable(name);

    return converts_to(original, value, true) ? _strdup(original) : narrow(CP_UNIXCP, value);
}

/* NAME=value as the driver should see it, for free(). */
static char *convert_variable(const WCHAR *variable, const char *prefix, const char *const *path_variables)
{
    const WCHAR *equals = wcschr(variable, '=');
    char *name = equals ? narrow(CP_UNIXCP, variable) : NULL, *value, *path, *converted = NULL;

    if (!name) return NULL;
    name[strcspn(name, "=")] = 0;
    value = strncmp(_strupr(name), prefix, strlen(prefix)) == 0 ? original_bytes(name, equals + 1) : NULL;
    if (value) value[strcspn(value, "\r")] = 0; /* from a script with CRLF line ends */
    if (value && is_listed(path_variables, name))
    {
        path = convert_path(name, value, equals + 1);
        free(value);
        value = path;
    }
    if (value && (converted = malloc(strlen(name) + strlen(value) + 2)))
        sprintf(converted, "%s=%s", name, value);
    free(value);
    free(name);
    return converted;
}

void sync_environment(const char *prefix, const char *exception, const char *const *path_variables)
{
    WCHAR *block = GetEnvironmentStringsW();
    size_t total = 0, count = 0;
    char **variables;

    if (!block) return;
    for (const WCHAR *entry = block; *entry; entry += wcslen(entry) + 1) total++;
    if ((variables = calloc(total + 1, sizeof(*variables))))
    {
        for (const WCHAR *entry = block; *entry; entry += wcslen(entry) + 1)
            if ((variables[count] = convert_variable(entry, prefix, path_variables))) count++;
        unix_call(unix_sync_environment,
                  &(struct sync_environment_params){prefix, exception, (const char *const *)variables});
        while (count) free(variables[--count]);
        free(variables);
    }
    FreeEnvironmentStringsW(block);
}
