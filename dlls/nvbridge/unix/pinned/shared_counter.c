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
/* Applies even with no budget, so that an absurd request cannot block other processes until it fails. */
#define MAX_BYTES (1ull << 46)

struct counter_file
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
    struct flock lock = {.l_type = type, .l_start = offsetof(struct counter_file, slots[slot]), .l_len = 1};

    return !fcntl(fd, F_OFD_SETLK, &lock);
}

/* Accepts only a file that no other user can open, since anyone who can open it can lock the slots. */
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

static bool take_slot(struct shared_counter *counter)
{
    struct counter_file *file = counter->file;
    unsigned int used;

    for (counter->slot = 0; !lock_slot(counter->fd, F_WRLCK, counter->slot);)
        if (errno != EAGAIN || ++counter->slot == SLOTS) return false;
    file->slots[counter->slot].pages = 0;
    file->slots[counter->slot].group = counter->group;
    file->slots[counter->slot].pid = getpid();
    file->slots[counter->slot].exiting = false;
    file->slots[counter->slot].pages = counter->own_pages;
    for (used = file->slots_used; used <= counter->slot;)
        atomic_compare_exchange_weak(&file->slots_used, &used, counter->slot + 1);
    return true;
}

static void leave(struct shared_counter *counter)
{
    int error = errno;

    if (counter->file) munmap(counter->file, sizeof(*counter->file));
    counter->file = NULL;
    close(counter->fd);
    errno = error;
}

static bool join(struct shared_counter *counter)
{
    void *mapping;

    if ((counter->fd = open_file(counter->folder)) < 0) return false;
    if (!(errno = posix_fallocate(counter->fd, 0, sizeof(*counter->file))) &&
        (mapping = mmap(NULL, sizeof(*counter->file), PROT_READ | PROT_WRITE, MAP_SHARED, counter->fd, 0)) !=
            MAP_FAILED)
        counter->file = mapping;
    if (!counter->file || !take_slot(counter)) leave(counter);
    return counter->file;
}

bool counter_open(struct shared_counter *counter, const char *folder, uint64_t group)
{
    *counter = (struct shared_counter){.folder = folder, .group = group};
    return join(counter);
}

/* systemd empties a user's share of /dev/shm at logout, and batch systems do between jobs.
 * Once a second is enough to look: the system call would cost a tenth of a quick allocation. */
static void rejoin_if_deleted(struct shared_counter *counter)
{
    time_t now = time(NULL);
    struct stat status;

    if (!counter->file || counter->checked_at == now) return;
    counter->checked_at = now;
    if (fstat(counter->fd, &status) || (status.st_nlink && status.st_size >= (off_t)sizeof(*counter->file)))
        return;
    leave(counter);
    join(counter);
}

static unsigned int slots_used(const struct counter_file *file)
{
    unsigned int used = file->slots_used;

    return used < SLOTS ? used : SLOTS;
}

static uint64_t pages_in_use(const struct shared_counter *counter)
{
    uint64_t pages = counter->own_pages;

    for (unsigned int slot = 0; counter->file && slot < slots_used(counter->file); slot++)
        if (slot != counter->slot && counter->file->slots[slot].group == counter->group)
            pages += counter->file->slots[slot].pages;
    return pages;
}

static void set_own_pages(struct shared_counter *counter, uint64_t pages)
{
    counter->own_pages = pages;
    if (counter->file) counter->file->slots[counter->slot].pages = pages;
}

/* Claims first and counts again afterwards, so that of two racing processes at least one sees the other. */
static bool try_claim(struct shared_counter *counter, uint64_t pages, uint64_t limit)
{
    if (pages_in_use(counter) + pages > limit) return false;
    set_own_pages(counter, counter->own_pages + pages);
    if (pages_in_use(counter) <= limit) return true;
    set_own_pages(counter, counter->own_pages - pages);
    return false;
}

static void clear_dead_slots(const struct shared_counter *counter)
{
    for (unsigned int slot = 0; slot < slots_used(counter->file); slot++)
    {
        if (slot == counter->slot || !counter->file->slots[slot].pages ||
            !lock_slot(counter->fd, F_WRLCK, slot))
            continue;
        counter->file->slots[slot].pages = 0;
        lock_slot(counter->fd, F_UNLCK, slot);
    }
}

bool counter_reserve(struct shared_counter *counter, uint64_t bytes, uint64_t limit, uint64_t *in_use)
{
    bool granted;

    if (limit > MAX_BYTES) limit = MAX_BYTES;
    rejoin_if_deleted(counter);
    granted = try_claim(counter, pages_in(bytes), limit / PAGE_BYTES);
    if (!granted && counter->file)
    {
        clear_dead_slots(counter);
        granted = try_claim(counter, pages_in(bytes), limit / PAGE_BYTES);
    }
    if (!granted) *in_use = pages_in_use(counter) * PAGE_BYTES;
    return granted;
}

bool counter_has_ending_holder(const struct shared_counter *counter)
{
    for (unsigned int slot = 0; counter->file && slot < slots_used(counter->file); slot++)
    {
        if (slot == counter->slot || counter->file->slots[slot].group != counter->group ||
            !counter->file->slots[slot].pages)
            continue;
        if (counter->file->slots[slot].exiting || process_is_dying(counter->file->slots[slot].pid))
            return true;
    }
    return false;
}

bool counter_would_fit_alone(const struct shared_counter *counter, uint64_t bytes, uint64_t limit)
{
    return bytes <= MAX_BYTES && counter->own_pages + pages_in(bytes) <= limit / PAGE_BYTES;
}

void counter_announce_exit(struct shared_counter *counter)
{
    if (counter->file) counter->file->slots[counter->slot].exiting = true;
}

void counter_release(struct shared_counter *counter, uint64_t bytes)
{
    counter->own_pages -= pages_in(bytes);
    /* Unlike a claim, this needs no fence. */
    if (counter->file)
        atomic_store_explicit(&counter->file->slots[counter->slot].pages, counter->own_pages,
                              memory_order_release);
}
