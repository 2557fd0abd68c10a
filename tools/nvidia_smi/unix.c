/* nvidia-smi.so: starts the Linux nvidia-smi, and reads its output. Wine's CreateProcess could start it too,
 * but gives no handle to wait for, and cannot connect it to a Windows pipe. */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "calls.h"

/* Set for the Linux program, which may be a script that leads back to Wine. */
#define NESTED "NVCUDA_IN_NVIDIA_SMI"
/* Where Steam's container shows the host's programs. */
#define HOST_PROGRAMS "/run/host/usr/bin"

static pid_t child;
static struct pollfd outputs[2];

/* False for a Windows program, such as a link named nvidia-smi that leads to nvidia-smi.exe. */
static bool is_linux_program(const char *path)
{
    int file = access(path, X_OK) ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    char magic[2];
    bool is_one = file >= 0 && read(file, magic, 2) == 2 && memcmp(magic, "MZ", 2) != 0;

    if (file >= 0) close(file);
    return is_one;
}

/* Skips relative folders, which would run whatever the current folder holds. */
static bool find_in(const char *folders, char *path)
{
    for (int length; *folders; folders += length + (folders[length] == ':'))
    {
        length = (int)strcspn(folders, ":");
        if (*folders == '/' && snprintf(path, PATH_MAX, "%.*s/nvidia-smi", length, folders) < PATH_MAX &&
            is_linux_program(path))
            return true;
    }
    return false;
}

/* Like pipe(), but makes a terminal, on which the child's C library writes each line at once. */
static bool open_terminal(int ends[2])
{
    int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    struct termios mode;

    if ((ends[0] = posix_openpt(flags)) < 0) return false;
    if (unlockpt(ends[0]) || tcgetattr(ends[0], &mode) || (ends[1] = open(ptsname(ends[0]), flags)) < 0)
    {
        close(ends[0]);
        return false;
    }
    cfmakeraw(&mode);
    tcsetattr(ends[1], TCSANOW, &mode);
    return true;
}

static _Noreturn void become(const char *path, char **argv, int out, int err, pid_t parent)
{
    sigset_t none;

    /* The child dies with us, and the terminal then hangs up on any children of a script. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(EXIT_FAILURE);
    setsid();
    ioctl(out, TIOCSCTTY, 0);

    signal(SIGHUP, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    execv(path, argv);
    dprintf(STDERR_FILENO, "nvidia-smi.exe of wine-nvcuda: cannot run %s: %m\n", path);
    _exit(126);
}

static const char *spawn(char **argv)
{
    const char *folders = getenv("PATH");
    pid_t parent = getpid();
    char path[PATH_MAX];
    int out[2], err[2];

    if (getenv(NESTED)) return "the nvidia-smi on Linux's PATH runs this program again; put NVIDIA's first";
    if (!find_in(folders ? folders : "/usr/bin", path) && !find_in(HOST_PROGRAMS, path))
        return "there is no nvidia-smi on Linux's PATH; install your distribution's package of it";
    signal(SIGCHLD, SIG_DFL); /* while SIGCHLD is ignored, the exit code is lost */
    if (setenv(NESTED, "1", 1) || (!open_terminal(out) && pipe2(out, O_CLOEXEC)) || pipe2(err, O_CLOEXEC) ||
        (child = fork()) < 0)
        return strerror(errno);
    if (!child) become(path, argv, out[1], err[1], parent);
    close(out[1]);
    close(err[1]);
    outputs[0] = (struct pollfd){.fd = out[0], .events = POLLIN};
    outputs[1] = (struct pollfd){.fd = err[0], .events = POLLIN};
    return NULL;
}

static int start(void *args)
{
    struct start_params *params = args;

    params->error = spawn(params->argv);
    return 0;
}

static int read_output(void *args)
{
    struct read_params *params = args;
    int status;

    while (outputs[0].fd >= 0 || outputs[1].fd >= 0)
    {
        int ready = poll(outputs, 2, -1), index = outputs[0].revents ? 0 : 1;

        if (ready < 0 && errno != EINTR) return -1;
        if (ready < 0) continue;
        params->descriptor = STDOUT_FILENO + index;
        params->size = (int)read(outputs[index].fd, params->text, sizeof(params->text));
        if (params->size > 0) return 0;
        /* A terminal's end reads as EIO. Keep it open: closing would hang up on a running child. */
        if (!params->size || errno != EINTR) outputs[index].fd = -1;
    }
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) return -1;
    params->descriptor = 0;
    params->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return 0;
}

__attribute__((visibility("default"))) int (*const __wine_unix_call_funcs[])(void *) = {
    [SMI_START] = start,
    [SMI_READ] = read_output,
};
