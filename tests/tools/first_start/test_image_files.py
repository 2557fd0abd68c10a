"""nvcuda-setup inspect, on files that are one image each. The mock driver's GPU is an sm_90."""

import gzip
import os

import pytest
from made_programs import cubin, fatbin, program, ptx, text, write_packed, write_program, zstd
from setup_support import write

pytestmark = pytest.mark.mock_driver


def words(found):
    return {os.path.basename(file["path"]): file["verdicts"][0]["verdict"] for file in found["files"]}


def test_each_kind_of_image_in_each_compression(inspect, build, folder):
    expected = {}
    for suffix in ("", ".zst", ".ZST", ".gz", ".xz", ".bz2"):
        for name, content, word in [
            ("a.ptx", text(75), "needs compiling"),
            ("b.CUBIN", (build / "obj/images/sm_90.cubin").read_bytes(), "runs as it is"),
            ("c.fatbin", fatbin(cubin(80), ptx()), "needs compiling"),
        ]:
            expected[write_packed(folder / (name + suffix), content).name] = word
    assert words(inspect(folder)) == expected


def test_of_files_for_each_gpu_the_best_is_used(inspect, build, folder):
    def add(architecture):
        content = (build / f"obj/images/sm_{architecture}.cubin").read_bytes()
        return write_packed(folder / f"kernel_sm_{architecture}.cubin.zst", content).name

    older, newer = add(80), add(100)
    assert words(inspect(folder)) == {older: "cannot run", newer: "cannot run"}
    portable = write_packed(folder / "kernel_compute_75.ptx.zst", text(75)).name
    assert words(inspect(folder)) == {older: "not used", newer: "not used", portable: "needs compiling"}
    exact = add(90)
    assert words(inspect(folder)).items() >= {portable: "not used", exact: "runs as it is"}.items()
    assert words(inspect(folder, CUDA_FORCE_PTX_JIT=1))[portable] == "needs compiling"


def test_other_formats_under_the_same_suffixes_are_passed_over(inspect, folder):
    write_packed(folder / "kernel_gfx1010.fatbin.zst", b"__CLANG_OFFLOAD_BUNDLE__" + bytes(64))
    write(folder / "texture.ptx", b"Ptex" + bytes(64))
    write(folder / "empty.ptx", b"")
    assert inspect(folder)["files"] == []


def test_an_empty_section_of_images_hides_nothing(command, folder):
    write_program(folder / "a.exe", b"", imports=["nvcuda.dll"])
    status, out, _ = command("inspect", folder)
    assert status == 0 and "Verdict: runs as it is\n" in out


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ptx.zst", zstd(text(75))[:-5], "damaged or cut short"),
        ("a.ptx.gz", gzip.compress(text(75), mtime=0)[:-9], "cannot be unpacked"),
        ("a.ptx.xz", b"no xz", "cannot be unpacked"),
        ("a.ptx.lz4", b"anything", ".lz4 compression is not read"),
        ("a.ptx", b"\xef\xbb\xbf" + text(75), "no PTX, cubin or fatbin"),
        ("a.cubin", b"encrypted", "no PTX, cubin or fatbin"),
        ("a.cubin.gz", gzip.compress(b"", mtime=0), "no PTX, cubin or fatbin"),
        ("a.fatbin", b"", "it is empty"),
        ("a.dll", program([b"encrypted"]), "its images are packed"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_unknown(command, folder, name, content, cause):
    write_program(folder / "a.exe", imports=["nvcuda.dll"])
    write(folder / name, content)
    status, out, err = command("inspect", folder)
    assert status == 1 and "Verdict: unknown\n" in out and cause in err


def test_no_compressed_file_exhausts_the_memory(start, folder):
    write(folder / "a.ptx.zst", zstd(text(75), zero_blocks=1 << 19))
    write(folder / "a.ptx.gz", gzip.compress(bytes(1 << 20)) * 4096)
    process = start("inspect", folder)
    out, err = process.stdout.read(), process.stderr.read()
    assert os.wait4(process.pid, 0)[2].ru_maxrss < 200 << 10
    assert "Verdict: unknown" in out and err.count("unpacks to more than 128 MiB") == 2
