"""docs/m.sbatch, with a small program in the place of M and the mock driver in the place of four GPUs."""

import os
import re
from pathlib import Path

import pytest
from harness.hosts import scratch_prefix
from made_programs import slow, write_program

from programs.m_workload.memory_limit import memory_limit
from programs.slurm.cluster import GPU_COUNT, running_cluster, wait_until

pytestmark = pytest.mark.skipif(
    "NVCUDA_PRIVATE_NETWORK" not in os.environ, reason="make check-slurm isolates the daemons for these"
)

EXAMPLE = Path(__file__).parents[3] / "docs/m.sbatch"
MIB = 1 << 20


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("slurm")) as running:
        yield running


@pytest.fixture(scope="module")
def template(build, driver_env):
    env = {**driver_env, "TEST_DRIVER_DEVICES": str(GPU_COUNT)}
    with scratch_prefix(os.environ.get("WINE", "wine"), build / "stage", env) as prefix:
        prefix.stop()
        write_program(prefix.path / "drive_c/Warp/GPUAcceleration.dll", slow("kernels"))
        yield prefix


class Job:
    def __init__(self, cluster, folder, command, options, env):
        self.cluster, self.output, self.signal = cluster, folder / "output", folder / "go on"
        self.scratch = folder / "scratch"
        self.scratch.mkdir(parents=True)
        self.output.touch()
        submit = ["sbatch", "--parsable", f"--output={self.output}", *options, str(EXAMPLE)]
        self.id = cluster.ask(*submit, *command, f"Z:{self.signal}", env={**env, "TMPDIR": str(self.scratch)})
        wait_until(lambda: self.printed(r"holds (\d+) MiB") or self.ended(), f"job {self.id} to pin")
        assert not self.ended(), self.output.read_text()

    def printed(self, pattern):
        return re.findall(pattern, self.output.read_text())

    def description(self):
        return self.cluster.ask("scontrol", "--details", "show", "job", self.id)

    def state(self):
        return re.search(r"JobState=(\w+)", self.description())[1]

    def ended(self):
        return self.state() not in ("PENDING", "RUNNING", "COMPLETING")

    def allotted_gpus(self):
        ranges = [part.split("-") for part in re.search(r"IDX:([-,\d]+)", self.description())[1].split(",")]
        return [index for ends in ranges for index in range(int(ends[0]), int(ends[-1]) + 1)]

    def seen_gpus(self):
        return [int(index) for index in self.printed(r"sees Mock driver GPU (\d+)")]

    def pinned_mib(self):
        return int(self.printed(r"holds (\d+) MiB")[0])

    def wait(self, state):
        wait_until(self.ended, f"job {self.id} to end")
        assert self.state() == state, self.output.read_text()
        assert not list(self.scratch.iterdir()), "the job left its prefix behind"

    def finish(self):
        self.signal.touch()
        self.wait("COMPLETED")
        assert self.printed("finished")

    def cancel(self):
        self.cluster.ask("scancel", self.id)
        self.wait("CANCELLED")


@pytest.fixture
def start_job(cluster, template, build, tmp_path):
    jobs = []

    def start(*options, launcher=(), budget=None):
        env = {**template.env, "PATH": f"{template.wine.parent}:{build}/stage:{os.environ['PATH']}"}
        env["CUDA_CACHE_PATH"] = str(tmp_path / "cache")
        if budget:
            env["NVCUDA_PINNED_LIMIT"] = budget
        command = [str(template.path), *launcher, *template.command(build / "testbin/slurm_job")]
        jobs.append(Job(cluster, tmp_path / f"job{len(jobs)}", command, options, env))
        return jobs[-1]

    yield start
    cluster.ask("scancel", "--partition=test")
    wait_until(lambda: all(job.ended() for job in jobs), "the jobs to end")


@pytest.fixture
def limited_to():
    """Gives a launcher that mocks Slurm's cgroup plugin. Its cgroup lies inside our own."""
    own = re.search(r"^\d+:memory:(.*)", Path("/proc/self/cgroup").read_text(), re.MULTILINE)
    parent = own and Path(f"/sys/fs/cgroup/memory{own[1]}")
    if not parent or not os.access(parent, os.W_OK):
        pytest.skip("no writable cgroup v1 memory controller")
    if memory_limit() < 4096 * MIB:
        pytest.skip("our own memory limit is below the jobs'")
    groups = []

    def launcher(mib):
        group = parent / f"wine-nvcuda-test-{os.urandom(4).hex()}"
        group.mkdir()
        groups.append(group)
        (group / "memory.limit_in_bytes").write_text(str(mib * MIB))
        return ("sh", "-c", 'echo $$ >"$0/cgroup.procs" && exec "$@"', str(group))

    yield launcher
    for group in groups:
        wait_until(lambda group=group: not (group / "cgroup.procs").read_text(), f"{group} to empty")
        group.rmdir()


@pytest.mark.parametrize("end", [Job.finish, Job.cancel])
def test_second_job_outlives_the_first(start_job, end):
    first, second = start_job(budget="256M"), start_job(budget="256M")
    assert first.seen_gpus() == first.allotted_gpus() == [0, 1]
    assert second.seen_gpus() == second.allotted_gpus() == [2, 3]
    end(first)
    second.finish()


def test_a_job_warms_m_on_its_own_gpus(start_job, tmp_path):
    start_job("--gres=gpu:1", budget="256M")
    start_job("--gres=gpu:1", budget="256M").finish()
    compiled = sorted(path.name for path in tmp_path.glob("cache/kernels*"))
    assert compiled == [f"kernels for Mock driver GPU {gpu}" for gpu in (0, 1)]


def test_jobs_without_cgroups_share_a_budget(start_job):
    first, second = start_job("--gres=gpu:1", budget="256M"), start_job("--gres=gpu:3", budget="384M")
    assert (first.seen_gpus(), second.seen_gpus()) == ([0], [1, 2, 3])
    assert (first.pinned_mib(), second.pinned_mib()) == (256, 128)


def test_jobs_with_their_own_limits_get_their_own_budgets(limited_to, start_job):
    first, second = start_job(launcher=limited_to(2048)), start_job(launcher=limited_to(3072))
    assert (first.pinned_mib(), second.pinned_mib()) == (1024, 1536)
    first.finish()
    second.finish()
