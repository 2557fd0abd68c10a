"""Why an image is invalid, saved images, and NVCUDA_JIT."""

import os
import shutil

import pytest

WARN = "-all,warn+nvcuda,err+nvcuda"
LOADERS = ["file", "data", "options", "library", "library_file", "link"]


@pytest.mark.parametrize(
    ("loader", "name", "phrases"),
    [
        ("data", "other.cubin", ["a cubin for sm_", "the GPU is sm_", "no code for this GPU"]),
        ("data", "noted.cubin", ["unexpected ELF note, .note.openmp"]),
        ("data", "future.ptx", ["PTX for sm_52 (PTX 99.1)", "too new for this driver"]),
        ("data", "text.txt", ["of unknown kind"]),
        ("file", "half.cubin", ["a cubin", "truncated, at"]),
        ("file", "half.fatbin", ["a fatbin", "truncated, at"]),
        ("file", "missing.ptx", ["cannot be read"]),
        *((loader, "wrong.ptx", ["JIT: ", "nonsense"]) for loader in LOADERS),
        ("library", "other.cubin", ["no code for this GPU"]),
    ],
)
def test_a_failed_load_says_why(probe, images, loader, name, phrases):
    run = probe("load", loader, images / name, WINEDEBUG=WARN)
    assert run.shown["loaded"] != "0"
    assert run.shown == probe("load", loader, images / name).shown
    assert all(phrase in run.stderr for phrase in phrases), run.stderr


@pytest.mark.mock_driver
def test_an_image_cut_off_by_the_end_of_its_mapping_is_not_read_past(probe, images, tmp_path):
    assert probe("load", "data", images / "half.fatbin", NVCUDA_SAVE_TEMPS=tmp_path).log == []
    assert next(tmp_path.iterdir()).stat().st_size - (images / "half.fatbin").stat().st_size in range(9)


@pytest.mark.parametrize("loader", LOADERS)
def test_ptx_is_saved_with_the_cubin_made_of_it(probe, images, tmp_path, loader):
    assert probe("load", loader, images / "good.ptx", NVCUDA_SAVE_TEMPS=tmp_path).log == []
    [source], [cubin] = tmp_path.glob("probe-*.ptx"), tmp_path.glob("*.cubin")
    assert source.read_bytes() == (images / "good.ptx").read_bytes()
    assert cubin.read_bytes().startswith(b"\x7fELF")
    assert (
        cubin.name.endswith(".linked.cubin")
        if loader == "link"
        else cubin.name == f"{source.stem}.recompiled.cubin"
    )


@pytest.mark.parametrize(
    ("loader", "name"), [("data", "good.cubin"), ("data", "good.fatbin"), ("table", "good.fatbin")]
)
def test_binary_images_are_saved_to_their_exact_end(probe, images, tmp_path, loader, name):
    assert probe("load", loader, images / name, NVCUDA_SAVE_TEMPS=tmp_path).shown["loaded"] == "0"
    assert next(tmp_path.glob(f"*{(images / name).suffix}")).read_bytes() == (images / name).read_bytes()


@pytest.mark.mock_driver
def test_ptx_that_cannot_be_recompiled_is_saved_with_the_linkers_reason(probe, images, tmp_path):
    (tmp_path / "input.ptx").write_text((images / "good.ptx").read_text() + "// unlinkable\n")
    run = probe("load", "data", tmp_path / "input.ptx", NVCUDA_SAVE_TEMPS=tmp_path)
    [line], [log] = run.log, tmp_path.glob("*.recompiled.log")
    assert run.shown["loaded"] == "0"
    assert "Undefined reference" in line and "Undefined reference" in log.read_text()


@pytest.mark.mock_driver
def test_a_preserved_library_is_explained_with_jit_options_on(probe):
    assert "PTX for sm_999" in probe("preserved_library", WINEDEBUG=WARN, NVCUDA_JIT="-O0").stderr


def test_a_missing_nvdisasm_is_named(probe, images, tmp_path):
    if shutil.which("nvdisasm", path=os.defpath):
        pytest.skip("nvdisasm is in the default PATH")
    run = probe(
        "load", "data", images / "good.cubin", NVCUDA_SAVE_TEMPS=tmp_path, NVCUDA_DISASM=1, PATH=os.defpath
    )
    [line] = run.log
    assert "cannot run nvdisasm" in line
    assert [path.suffix for path in tmp_path.iterdir()] == [".cubin"]


def test_the_listing_is_made_with_no_shell(probe, images, tmp_path, nvdisasm):
    folder = tmp_path / "$(touch x); 'a b'"
    settings = {"NVCUDA_SAVE_TEMPS": folder, "NVCUDA_DISASM": 1, "PATH": f"{nvdisasm.parent}:{os.defpath}"}
    assert probe("load", "data", images / "good.cubin", **settings).log == []
    assert ".text.fill" in next(folder.glob("*.cubin.sass")).read_text()


def saved_cubin(probe, images, folder, loader, setting):
    run = probe("load", loader, images / "good.ptx", NVCUDA_SAVE_TEMPS=folder, NVCUDA_JIT=setting)
    assert (run.shown["loaded"], run.shown["own level"]) == ("0", "3")
    assert run.shown["time returned"] == probe("load", loader, images / "good.ptx").shown["time returned"]
    return run, next(folder.glob("*.cubin")).read_bytes()


@pytest.mark.mock_driver
@pytest.mark.parametrize("loader", LOADERS)
def test_jit_options_replace_and_join_the_programs_own(probe, images, tmp_path, loader):
    run, cubin = saved_cubin(probe, images, tmp_path, loader, "-O4 -o0,-g  -lineinfo\r")
    assert b"7=0 11=1 13=1 \0" in cubin and run.log == []


@pytest.mark.gpu
@pytest.mark.parametrize("loader", LOADERS)
def test_o0_changes_the_code(probe, images, tmp_path, loader):
    run, unoptimized = saved_cubin(probe, images, tmp_path / "O0", loader, "-O0")
    assert run.log == []
    assert len(unoptimized) > len(saved_cubin(probe, images, tmp_path / "O4", loader, "-O4")[1])


@pytest.mark.gpu
@pytest.mark.parametrize("setting", ["-g", "-lineinfo", "-ori"])
def test_other_options_keep_a_load_working(probe, images, tmp_path, setting):
    run, _ = saved_cubin(probe, images, tmp_path, "options", setting)
    assert all("refuses NVCUDA_JIT -ori" in line for line in run.log)


@pytest.mark.mock_driver
@pytest.mark.parametrize("loader", LOADERS)
def test_an_option_that_the_driver_refuses_is_named_and_left_out(probe, images, tmp_path, loader):
    [line] = saved_cubin(probe, images, tmp_path, loader, "-ori")[0].log
    assert "refuses NVCUDA_JIT -ori" in line


def test_unknown_options_and_impossible_loads_are_named(probe, images):
    unknown, impossible = probe("load", "table", images / "good.fatbin", NVCUDA_JIT="-O0 -fast").log
    assert 'ignoring "-fast"' in unknown and "private table" in impossible


@pytest.mark.gpu
def test_the_runtimes_images_are_saved_and_explained(probe, images, cudart, tmp_path):
    run = probe("runtime", cudart, images / "good.fatbin", NVCUDA_SAVE_TEMPS=tmp_path, NVCUDA_JIT="-O0")
    assert run.shown["cudaLaunchKernel"] == "0"
    assert (images / "good.fatbin").read_bytes() in [path.read_bytes() for path in tmp_path.glob("*.fatbin")]

    run = probe("runtime", cudart, images / "foreign.fatbin", WINEDEBUG=WARN)
    assert run.shown["cudaLaunchKernel"] != "0"
    assert "a fatbin for sm_" in run.stderr and "no code for this GPU" in run.stderr, run.stderr
