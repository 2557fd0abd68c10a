/* Converts between Linux and Windows process ids. Wine cannot tell another process's Linux id, so each
 * process publishes its ids as the counts of named semaphores, which vanish when it ends.
 *
 * In a PID namespace a process has an outer id too, which some drivers report. The process can learn that id
 * only if /proc is still the outer namespace's. */

#include <stdio.h>

#include "base.h"

#define NAME_FORMAT "Global\\wine-nvcuda-%s-id-of-%lu"
#define MAX_EXCHANGES 8

static void publish(const char *system, DWORD of, DWORD id)
{
    char name[64];

    snprintf(name, sizeof(name), NAME_FORMAT, system, of);
    CreateSemaphoreA(NULL, id, id, name);
}

void publish_process_id(void)
{
    publish("windows", unixlib.unix_pid, GetCurrentProcessId());
    publish("linux", GetCurrentProcessId(), unixlib.unix_pid);
    if (!unixlib.outer_pid || unixlib.outer_pid == unixlib.unix_pid) return;
    publish("windows-by-outer", unixlib.outer_pid, GetCurrentProcessId());
    publish("outer", GetCurrentProcessId(), unixlib.outer_pid);
}

static DWORD look_up(const char *system, DWORD of)
{
    LONG counts[2] = {0};
    HANDLE semaphore;
    char name[64];

    snprintf(name, sizeof(name), NAME_FORMAT, system, of);
    if (!(semaphore = OpenSemaphoreA(SEMAPHORE_ALL_ACCESS, FALSE, name))) return 0;
    NtQuerySemaphore(semaphore, 0, counts, sizeof(counts), NULL);
    CloseHandle(semaphore);
    return counts[0];
}

/* A process that has published nothing keeps its id. If that id would collide with the converted id of a Wine
 * process, the two swap ids. */
static DWORD translate(DWORD id, const char *to, const char *from)
{
    DWORD other = look_up(to, id);

    if (other) return other;
    for (int i = 0; i < MAX_EXCHANGES && (other = look_up(from, id)); i++) id = other;
    return id;
}

DWORD windows_process_id(DWORD linux_id)
{
    DWORD id = look_up("windows-by-outer", linux_id);

    return id && !look_up("windows", linux_id) ? id : translate(linux_id, "windows", "linux");
}

DWORD linux_process_id(DWORD windows_id)
{
    return translate(windows_id, "linux", "windows");
}

DWORD outer_process_id(DWORD windows_id)
{
    return look_up("outer", windows_id);
}
