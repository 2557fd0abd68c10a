"""nvcuda-setup warm, on the mock driver's model of the JIT and its cache."""

import itertools
import json
import os
import re
import select
import signal
import time
from types import SimpleNamespace

import pytest
from launcher_files import lutris_game
from made_programs import add_variables, cubin, fatbin, ptx, slow, text, write_packed, write_program
from nvcuda_setup.inspection.driver_script import answer
from nvcuda_setup.inspection.images import Image
from nvcuda_setup.inspection.machine import Gpu
from nvcuda_setup.inspection.verdict import Job
from nvcuda_setup.install.stage import Stage
from nvcuda_setup.warming import pool
from nvcuda_setup.warming.limits import Limits, find_limits
from setup_support import assert_refused, make_prefix, write

pytestmark = pytest.mark.mock_driver
FOR_EVER = 10**6


def events(cache, kind=None):
    """The event and the image's name, or only the names for one kind."""
    lines = (cache / "log").read_text().splitlines() if (cache / "log").exists() else []
    pairs = [line.split()[:2] for line in lines]
    return [name for event, name in pairs if event == kind] if kind else pairs


def most_at_once(cache):
    return max(itertools.accumulate(1 if event == "start" else -1 for event, _ in events(cache)))


@pytest.mark.parametrize("version", [12080, 13000])
def test_the_largest_go_first_and_only_what_needs_it(command, folder, cache, version):
    write_program(
        folder / "a.dll", slow("small", 1), slow("large", 300), fatbin(ptx(says="no crashes"), cubin(90))
    )
    write_program(folder / "more/b.exe", slow("middle", 20))
    status, out, err = command("warm", "--jobs", 1, folder, TEST_DRIVER_VERSION=version)
    assert (status, err) == (0, "") and "3 of 3 images ready" in out
    assert events(cache, "end") == ["large", "middle", "small"]


def test_many_images_on_each_kind_of_gpu(command, folder, cache):
    write_program(folder / "a.dll", *(slow(f"n{index}") for index in range(1000)))
    assert command("warm", folder, TEST_DRIVER_DEVICES=3, CUDA_VISIBLE_DEVICES="2,0").status == 0
    for gpu in (0, 2):
        assert len(list(cache.glob(f"n* for Mock driver GPU {gpu}"))) == 1000
    assert len(events(cache, "end")) == 2000


def test_an_image_that_fails_is_named_and_the_rest_go_on(command, folder, cache):
    path = write_program(folder / "a.dll", fatbin(ptx(says="first crashes", unpacked=9999)), slow("last"))
    wrong = write(folder / "wrong.ptx", ".version 6.3\n.target sm_52\nnonsense;" + " " * 2000)
    status, out, err = command("warm", "--jobs", 1, folder)
    crash, refusal = err.splitlines()
    assert re.search(f"image at 0x4.. of {re.escape(str(path))} failed: .* signal 6", crash)
    assert f"{wrong} failed: cuModuleLoadData gives 218" in refusal
    assert status == 1 and "1 of 3 images ready" in out and events(cache, "end") == ["last"]


def test_the_time_limit_ends_an_image_and_progress_shows_meanwhile(command, folder):
    write_program(folder / "a.dll", slow("stuck", ms=FOR_EVER))
    status, out, err = command("warm", "--time-limit", 1, folder)
    assert status == 1 and "a.dll failed: it stalled, or takes more than the --time-limit of 1 s" in err
    assert re.search(r"0 of 1 done, 1 compiling, \d+ s so far", out) and "about" not in out


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL])
def test_it_resumes_after_an_interruption(start, command, folder, cache, interruption):
    write_program(folder / "a.dll", slow("first", 2000), slow("second", ms=FOR_EVER))
    process = start("warm", "--jobs", 1, folder)
    while "second" not in events(cache, "start") and process.poll() is None:
        time.sleep(0.01)
    with open(f"/proc/{process.pid}/task/{process.pid}/children") as children:
        worker = os.pidfd_open(int(children.read()))
    process.send_signal(interruption)
    assert "Traceback" not in process.communicate()[1]
    assert select.select([worker], [], [], 600)[0]
    write_program(folder / "a.dll", slow("first", 2000), slow("second"))
    assert command("warm", folder).status == 0
    assert events(cache, "start") == ["first", "second", "second"]


def test_the_prefix_names_the_cache_as_it_does_for_the_program(command, tmp_path, cache):
    prefix = make_prefix(tmp_path / "prefix")
    with (prefix / "user.reg").open("a") as registry:
        registry.write('\n[Environment] 1\n"cuda_cache_path"="C:\\\\J\\xeft"\n"CUDA_CACHE_MAXSIZE"=dword:1\n')
    assert command("warm", write_program(prefix / "drive_c/a.dll", slow("one"))).status == 0
    assert events(prefix / "drive_c/Jït", "end") == ["one"] and not cache.exists()


@pytest.mark.parametrize(
    ("unpacked", "setting", "advice"),
    [(300 << 20, 1 << 28, "export CUDA_CACHE_MAXSIZE=2147483648"), (3 << 30, None, "allows no more than")],
)
def test_a_cache_that_is_too_small_gets_advice(command, folder, cache, unpacked, setting, advice):
    write_program(folder / "a.dll", slow("one", unpacked))
    status, _, err = command("warm", folder, CUDA_CACHE_MAXSIZE=setting)
    before, after = err.splitlines()
    assert status == 1 and "will not fit" in before and advice in before and advice in after


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"CUDA_CACHE_DISABLE": "1\r"}, "CUDA_CACHE_DISABLE is set"),
        ({"CUDA_CACHE_MAXSIZE": "4G"}, "only a number of bytes"),
        ({"CUDA_CACHE_PATH": "/dev/null/cache"}, "cannot make the cache"),
        ({"CUDA_VISIBLE_DEVICES": ""}, "needs the GPU"),
    ],
)
def test_it_does_not_start_where_nothing_would_be_kept(command, folder, settings, cause):
    write_program(folder / "a.dll", slow("one"))
    assert_refused(command("warm", folder, **settings), cause)


def test_nothing_to_do_is_no_failure(command, folder):
    assert "No CUDA was found" in command("warm", folder).out
    write_program(folder / "a.dll", fatbin(cubin(90)))
    assert command("warm", folder) == (0, "Nothing needs compiling.\n", "")


@pytest.mark.parametrize("settings", [{"SLURM_CPUS_PER_TASK": 1}, {"SLURM_MEM_PER_NODE": 400}])
def test_a_small_job_compiles_one_at_a_time(command, folder, cache, settings):
    write_program(folder / "a.dll", *(slow(name, ms=100) for name in "abc"))
    assert command("warm", folder, **settings).status == 0
    assert most_at_once(cache) == 1


def run_pool(driver_env, cache, limits, *images):
    """Returns the causes of failure."""
    cache.mkdir()
    paths = [write(cache.with_name(f"{index}.fatbin"), image) for index, image in enumerate(images)]
    jobs = [Job(path, Image(0, path.stat().st_size, (), True), 1, Gpu("", 90, "0")) for path in paths]
    causes = []
    workers = pool.Pool(
        {**driver_env, "CUDA_CACHE_PATH": str(cache)}, limits, 600, lambda _, cause: causes.append(cause)
    )
    workers.run(jobs, lambda _: None)
    return causes


def test_images_that_outgrow_their_estimates_yield_and_then_fail(driver_env, cache):
    causes = run_pool(driver_env, cache, Limits(2, 450 << 20), *[slow("greedy", ms=FOR_EVER, mib=460)] * 2)
    assert causes == ["it needs more than the 450.0 MiB of memory that is free for this job"] * 2


def test_idle_images_on_all_workers_have_stalled(driver_env, cache, monkeypatch):
    monkeypatch.setattr(pool, "STALL_SECONDS", 1)
    causes = run_pool(driver_env, cache, Limits(3, 1 << 30), *(slow(name, ms=FOR_EVER) for name in "abc"))
    assert causes == ["it stalled, and used no CPU for 1 s"] * 3


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/job/step",
            {
                "job/cpu.max": "150000 100000",
                "job/step/cpu.max": "max 100000",
                "job/memory.max": "1100",
                "job/memory.stat": "anon 100",
            },
        ),
        (
            "3:memory:/job\n2:cpu,cpuacct:/job",
            {
                "cpu,cpuacct/job/cpu.cfs_quota_us": "50000",
                "cpu,cpuacct/job/cpu.cfs_period_us": "100000",
                "memory/job/memory.limit_in_bytes": "1000",
            },
        ),
    ],
)
def test_the_limits_of_a_cgroup_and_its_ancestors(build, monkeypatch, tmp_path, membership, files):
    monkeypatch.setattr("nvcuda_setup.install.stage.find_stage", lambda: Stage(build / "stage"))
    mounts = [f"cgroup /sys/fs/cgroup/{name} cgroup rw,{name} 0 0\n" for name in ("memory", "cpu,cpuacct")]
    write(tmp_path / "proc/self/mounts", "".join(["cgroup2 /sys/fs/cgroup cgroup2 rw 0 0\n", *mounts]))
    write(tmp_path / "proc/meminfo", "MemAvailable:   9000 kB\n")
    write(tmp_path / "proc/self/cgroup", membership)
    for name, content in files.items():
        write(tmp_path / "sys/fs/cgroup" / name, content)
    assert find_limits({}, tmp_path) == Limits(1, 800)


@pytest.mark.parametrize(
    ("user", "folder"),
    [
        ({"CUDA_CACHE_PATH": r"%systemdrive%\cache"}, "cache"),
        ({"CUDA_CACHE_PATH": r"%Zed%\cache", "ZED": r"%SystemRoot%\z"}, "windows/z/cache"),
        ({"CUDA_CACHE_PATH": r"%LOCALAPPDATA%\%Näme%", "Näme": "100%"}, "users/me/100%"),
        ({"CUDA_CACHE_PATH": r"%ProgramData%\%FROM_UNIX%"}, "ProgramData/unix"),
    ],
)
def test_variables_in_the_registry_are_expanded(command, tmp_path, user, folder):
    prefix = make_prefix(tmp_path / "prefix")
    add_variables(prefix, user)
    add_variables(prefix, {"LOCALAPPDATA": r"C:\users\me"}, key="Volatile Environment")
    assert command("warm", write_program(prefix / "drive_c/a.dll", slow("one")), FROM_UNIX="unix").status == 0
    assert events(prefix / "drive_c" / folder, "end") == ["one"]


@pytest.mark.parametrize("value", ["~/new/cache", "~\\new\\cache"])
def test_a_tilde_from_a_launcher_is_expanded_as_by_the_dll(command, tmp_path, monkeypatch, value):
    data, prefix = tmp_path / ".local/share/lutris", make_prefix(tmp_path / "daz")
    variables = json.dumps({"CUDA_CACHE_PATH": value, "HOME": str(tmp_path / "game")})
    lutris_game(data, data, "daz", "Daz", f"game: {{prefix: ~/daz}}\nsystem: {{env: {variables}}}")
    # Neither a folder in another letter case nor one named ~ is the cache.
    (tmp_path / "game/NEW").mkdir(parents=True)
    (tmp_path / value).mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    program = write_program(prefix / "drive_c/a.dll", slow("one"))
    assert command("warm", "--lutris", "daz", program).status == 0
    assert events(tmp_path / "game/new/cache", "end") == ["one"]


@pytest.mark.parametrize(("name", "kind"), [("%HOME%", "str(2):"), ("%SystemDrive%", "")])
def test_a_variable_that_wine_leaves_is_named(command, tmp_path, name, kind):
    prefix = make_prefix(tmp_path / "prefix")
    add_variables(prefix, {"CUDA_CACHE_PATH": name + r"\cache"}, kind=kind)
    assert_refused(command("warm", write_program(prefix / "drive_c/a.dll", slow("one"))), f"holds {name}")


def test_of_a_renderers_files_only_the_one_for_this_gpu_is_compiled(command, folder, cache):
    for architecture in (52, 75, 120):
        write_packed(
            folder / f"kernel_compute_{architecture}.ptx.zst", text(architecture, f"c{architecture}")
        )
    write_packed(folder / "rays.ptx.zst", text(50, "rays", "call (%r1), _optix_get_launch_index_x, ();"))
    write_packed(folder / "services.ptx.zst", text(50, "services").replace(b".entry", b".func"))
    write_packed(folder / "denoise_optix_helper.ptx.gz", text(50, "denoise", "call f_optix_helper, ();"))
    status, _, err = command("warm", folder)
    assert (status, err) == (0, "") and sorted(events(cache, "end")) == ["c75", "denoise"]


def test_a_packed_file_reaches_the_driver_as_a_program_loads_it(tmp_path):
    calls = []
    driver = SimpleNamespace(make_context=lambda: calls.append("context"), compile_in_context=calls.append)
    ptx = text(75, "one").replace(b"\n", b"\r\n")
    assert answer(driver, str(write_packed(tmp_path / "a.ptx.zst", ptx)), 0, len(ptx), True) == {}
    assert calls == ["context", ptx]
