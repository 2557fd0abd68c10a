"""A Slurm cluster of one node, with all its configuration and state in one folder."""

from __future__ import annotations

import contextlib
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

# Slurm sets CUDA_VISIBLE_DEVICES only for GPUs that have device files.
MOCK_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/urandom")
GPU_COUNT = len(MOCK_DEVICES)

CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=262144 Gres=gpu:{gpus}
PartitionName=test Nodes={host} Default=YES
"""


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.2)


@dataclass
class Cluster:
    folder: Path

    def environment(self, extra: Mapping[str, str] | None = None) -> dict[str, str]:
        return {**os.environ, **(extra or {}), "SLURM_CONF": str(self.folder / "slurm.conf")}

    def ask(self, *command: str, env: Mapping[str, str] | None = None) -> str:
        return subprocess.check_output(command, env=self.environment(env), cwd=self.folder, text=True).strip()

    def configure(self) -> None:
        host = socket.gethostname().partition(".")[0]
        (self.folder / "slurm.conf").write_text(
            CONFIGURATION.format(host=host, folder=self.folder, gpus=GPU_COUNT)
        )
        for index, device in enumerate(MOCK_DEVICES):
            (self.folder / f"gpu{index}").symlink_to(device)
        (self.folder / "gres.conf").write_text(f"Name=gpu File={self.folder}/gpu[0-{GPU_COUNT - 1}]\n")
        (self.folder / "munge.key").touch(0o600)
        (self.folder / "munge.key").write_bytes(os.urandom(128))

    @contextlib.contextmanager
    def daemon(self, name: str, *options: str) -> Iterator[None]:
        with (self.folder / f"{name}.log").open("w") as log:
            process = subprocess.Popen([name, *options], env=self.environment(), stdout=log, stderr=log)
        try:
            yield
        finally:
            process.terminate()
            process.wait()


@contextlib.contextmanager
def running_cluster(folder: Path) -> Iterator[Cluster]:
    cluster = Cluster(folder)
    cluster.configure()
    files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
    munge = [f"--{option}={folder}/munge.{suffix}" for option, suffix in files.items()]
    # --force: munged wants a folder that every user can enter, and only we use this one.
    with cluster.daemon("munged", "--foreground", "--force", *munge):
        wait_until((folder / "munge.socket").exists, f"munged; see its log in {folder}")
        with cluster.daemon("slurmctld", "-D"), cluster.daemon("slurmd", "-D"):
            wait_until(
                lambda: cluster.ask("sinfo", "--noheader", "--format=%T") == "idle",
                f"an idle node; see the logs in {folder}",
            )
            try:
                yield cluster
            finally:
                cluster.ask("scancel", "--partition=test")
                wait_until(lambda: not cluster.ask("squeue", "--noheader"), "the jobs to end")
