/* One user's pinned memory, counted across processes.
 *
 * Each process has a slot in a mapped file, and holds a record lock on the slot's first byte. The kernel
 * drops a lock with its process, so a count without a lock is dead, and is cleared before any refusal.
 * Running releases share the file, so its layout is fixed. */

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "budget.h"

#define PAGE_BYTES 4096
#define SLOTS 2047
#define MAX_NAMES 10000
/* Even with no budget: a wild size must not crowd out other processes while the driver rejects it. */
#define MAX_BYTES (1ull << 46)

struct account_file
{
    atomic_uint slots_used;
    struct
    {
        _Alignas(32) _Atomic uint64_t group;
        _Atomic uint64_t pages;
        atomic_int pid, exiting;
    } slots[SLOTS];
};

static uint64_t pages_in(uint64_t bytes)
{
    return bytes / PAGE_BYTES + (bytes % PAGE_BYTES != 0);
}

static bool lock_slot(int fd, short type, unsigned int slot)
{
    struct flock lock = {.l_type = type, .l_start = offsetof(struct account_file, slots[slot]), .l_len = 1};

    return !fcntl(fd, F_OFD_SETLK, &lock);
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

static bool take_slot(struct account *account)
{
    struct account_file *file = account->file;
    unsigned int used;

    for (account->slot = 0; !lock_slot(account->fd, F_WRLCK, account->slot);)
        if (errno != EAGAIN || ++account->slot == SLOTS) return false;
    file->slots[account->slot].pages = 0;
    file->slots[account->slot].group = account->group;
    file->slots[account->slot].pid = getpid();
    file->slots[account->slot].exiting = false;
    file->slots[account->slot].pages = account->own_pages;
    for (used = file->slots_used; used <= account->slot;)
        atomic_compare_exchange_weak(&file->slots_used, &used, account->slot + 1);
    return true;
}

static void leave(struct account *account)
{
    int error = errno;

    if (account->file) munmap(account->file, sizeof(*account->file));
    account->file = NULL;
    close(account->fd);
    errno = error;
}

static bool join(struct account *account)
{
    void *mapping;

    if ((account->fd = open_file(account->folder)) < 0) return false;
    if (!(errno = posix_fallocate(account->fd, 0, sizeof(*account->file))) &&
        (mapping = mmap(NULL, sizeof(*account->file), PROT_READ | PROT_WRITE, MAP_SHARED, account->fd, 0)) !=
            MAP_FAILED)
        account->file = mapping;
    if (!account->file || !take_slot(account)) leave(account);
    return account->file;
}

bool account_open(struct account *account, const char *folder, uint64_t group)
{
    *account = (struct account){.folder = folder, .group = group};
    return join(account);
}

/* systemd empties a user's share of /dev/shm at logout, and batch systems do between jobs.
 * Once a second is enough to look: the system call would cost a tenth of a quick allocation. */
static void rejoin_if_deleted(struct account *account)
{
    time_t now = time(NULL);
    struct stat status;

    if (!account->file || account->checked_at == now) return;
    account->checked_at = now;
    if (fstat(account->fd, &status) || (status.st_nlink && status.st_size >= (off_t)sizeof(*account->file)))
        return;
    leave(account);
    join(account);
}

static unsigned int slots_used(const struct account_file *file)
{
    unsigned int used = file->slots_used;

    return used < SLOTS ? used : SLOTS;
}

static uint64_t pages_in_use(const struct account *account)
{
    uint64_t pages = account->own_pages;

    for (unsigned int slot = 0; account->file && slot < slots_used(account->file); slot++)
        if (slot != account->slot && account->file->slots[slot].group == account->group)
            pages += account->file->slots[slot].pages;
    return pages;
}

static void set_own_pages(struct account *account, uint64_t pages)
{
    account->own_pages = pages;
    if (account->file) account->file->slots[account->slot].pages = pages;
}

/* Claims first and counts again after, so of any two that race, at least one sees the other. */
static bool try_claim(struct account *account, uint64_t pages, uint64_t limit)
{
    if (pages_in_use(account) + pages > limit) return false;
    set_own_pages(account, account->own_pages + pages);
    if (pages_in_use(account) <= limit) return true;
    set_own_pages(account, account->own_pages - pages);
    return false;
}

static void clear_dead_slots(const struct account *account)
{
    for (unsigned int slot = 0; slot < slots_used(account->file); slot++)
    {
        if (slot == account->slot || !account->file->slots[slot].pages ||
            !lock_slot(account->fd, F_WRLCK, slot))
            continue;
        account->file->slots[slot].pages = 0;
        lock_slot(account->fd, F_UNLCK, slot);
    }
}

bool account_reserve(struct account *account, uint64_t bytes, uint64_t limit, uint64_t *in_use)
{
    bool granted;

    if (limit > MAX_BYTES) limit = MAX_BYTES;
    rejoin_if_deleted(account);
    granted = try_claim(account, pages_in(bytes), limit / PAGE_BYTES);
    if (!granted && account->file)
    {
        clear_dead_slots(account);
        granted = try_claim(account, pages_in(bytes), limit / PAGE_BYTES);
    }
    if (!granted) *in_use = pages_in_use(account) * PAGE_BYTES;
    return granted;
}

bool account_has_ending_holder(const struct account *account)
{
    for (unsigned int slot = 0; account->file && slot < slots_used(account->file); slot++)
    {
        if (slot == account->slot || account->file->slots[slot].group != account->group ||
            !account->file->slots[slot].pages)
            continue;
        if (account->file->slots[slot].exiting || process_is_dying(account->file->slots[slot].pid))
            return true;
    }
    return false;
}

bool account_would_fit_alone(const struct account *account, uint64_t bytes, uint64_t limit)
{
    return bytes <= MAX_BYTES && account->own_pages + pages_in(bytes) <= limit / PAGE_BYTES;
}

void account_announce_exit(struct account *account)
{
    if (account->file) account->file->slots[account->slot].exiting = true;
}

void account_release(struct account *account, uint64_t bytes)
{
    account->own_pages -= pages_in(bytes);
    /* Unlike a claim, this needs no fence. */
    if (account->file)
        atomic_store_explicit(&account->file->slots[account->slot].pages, account->own_pages,
                              memory_order_release);
}
