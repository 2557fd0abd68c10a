/* One user's pinned memory, counted across processes.
 *
 * The file stays empty. Each process holds one record lock on it, one byte longer than the number of
 * pages that it has pinned. The kernel drops a lock with its process, so nothing can go stale.
 *
 * Running releases share the file, so the offsets are fixed: 20 bits of cgroup, 11 of slot, 32 of pages.
 * Slot 0 is the group's mutex. */

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "budget.h"

#define PAGE_BYTES 4096
#define GROUPS (1u << 20)
#define SLOTS (1u << 11)
#define SLOT_LENGTH (1ull << 32)
#define MAX_NAMES 10000

static uint64_t pages_in(uint64_t bytes)
{
    return bytes / PAGE_BYTES + (bytes % PAGE_BYTES != 0);
}

static struct flock span(const struct account *account, short type, uint64_t slot, uint64_t first,
                         uint64_t length)
{
    uint64_t start = (account->group % GROUPS * SLOTS + slot) * SLOT_LENGTH + first;

    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
}

static bool set_lock(const struct account *account, int command, struct flock lock)
{
    int result;

    while ((result = fcntl(account->fd, command, &lock)) && errno == EINTR) continue;
    return !result;
}

/* Other processes' pages in the slots from first up to end. The kernel names any one lock in a range. */
static uint64_t count_others(const struct account *account, uint64_t first, uint64_t end)
{
    struct flock lock = span(account, F_WRLCK, first, 0, (end - first) * SLOT_LENGTH);
    uint64_t slot;

    if (first >= end || fcntl(account->fd, F_OFD_GETLK, &lock) || lock.l_type == F_UNLCK) return 0;
    slot = lock.l_start / SLOT_LENGTH % SLOTS;
    if (slot < first || slot >= end || lock.l_len < 1) return 0; /* not one of ours */
    return lock.l_len - 1 + count_others(account, first, slot) + count_others(account, slot + 1, end);
}

/* Only a file that no other user can open, and so lock, will do. */
static int open_private(const char *path, int flags)
{
    int fd = open(path, flags | O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    struct stat status;

    if (fd < 0 || (!fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
                   !(status.st_mode & 077) && status.st_nlink == 1))
        return fd;
    close(fd);
    errno = EEXIST;
    return -1;
}

/* Anyone can take a name in the folder, so use the first file that is ours, or else the first free name. */
static int open_file(const char *folder)
{
    char path[PATH_MAX];
    glob_t found;
    int fd = -1;

    snprintf(path, sizeof(path), "%s/wine-nvcuda-pinned-%u-*", folder, geteuid());
    if (!glob(path, 0, NULL, &found))
        for (size_t i = 0; fd < 0 && i < found.gl_pathc; i++) fd = open_private(found.gl_pathv[i], 0);
    globfree(&found);

    for (unsigned int number = 0; fd < 0 && number < MAX_NAMES; number++)
    {
        snprintf(path, sizeof(path), "%s/wine-nvcuda-pinned-%u-%04u", folder, geteuid(), number);
        if ((fd = open_private(path, O_CREAT | O_EXCL)) >= 0 || errno != EEXIST) break;
        fd = open_private(path, 0); /* perhaps one of our own processes was faster */
    }
    return fd;
}

static bool join(struct account *account)
{
    int error;

    if ((account->fd = open_file(account->folder)) < 0) return false;
    for (account->slot = 1; account->slot < SLOTS; account->slot++)
    {
        if (set_lock(account, F_OFD_SETLK, span(account, F_WRLCK, account->slot, 0, account->own_pages + 1)))
            return true;
        if (errno != EAGAIN && errno != EACCES) break;
    }
    error = errno;
    close(account->fd);
    account->fd = -1;
    errno = error;
    return false;
}

bool account_open(struct account *account, const char *folder, uint64_t group)
{
    *account = (struct account){.folder = folder, .group = group};
    return join(account);
}

/* systemd empties a user's share of /dev/shm at logout, and batch systems do between jobs. */
static void rejoin_if_deleted(struct account *account)
{
    struct stat status;

    if (account->fd < 0 || fstat(account->fd, &status) || status.st_nlink) return;
    close(account->fd);
    join(account);
}

bool account_reserve(struct account *account, uint64_t bytes, uint64_t limit, uint64_t *in_use)
{
    uint64_t pages = pages_in(bytes), used = account->own_pages;
    bool shared, fits;

    rejoin_if_deleted(account);
    shared = account->fd >= 0 && set_lock(account, F_OFD_SETLKW, span(account, F_WRLCK, 0, 0, 1));
    if (shared && limit != NO_BUDGET) used += count_others(account, 1, SLOTS);

    *in_use = used * PAGE_BYTES;
    fits = used + pages <= limit / PAGE_BYTES && account->own_pages + pages < SLOT_LENGTH - 1;
    if (fits) account->own_pages += pages;
    if (fits && shared)
        set_lock(account, F_OFD_SETLK, span(account, F_WRLCK, account->slot, 0, account->own_pages + 1));
    if (shared) set_lock(account, F_OFD_SETLK, span(account, F_UNLCK, 0, 0, 1));
    return fits;
}

void account_release(struct account *account, uint64_t bytes)
{
    uint64_t pages = pages_in(bytes);

    account->own_pages -= pages;
    if (account->fd >= 0 && pages)
        set_lock(account, F_OFD_SETLK, span(account, F_UNLCK, account->slot, account->own_pages + 1, pages));
}
