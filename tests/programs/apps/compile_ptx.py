"""Compile CUDA C to PTX with NVRTC, which needs neither a GPU nor a host compiler."""

from __future__ import annotations

import argparse
import ctypes
import sys
from pathlib import Path

from programs.apps.libraries import library_path


def read_output(nvrtc: ctypes.CDLL, program: ctypes.c_void_p, kind: str) -> bytes:
    size = ctypes.c_size_t()
    nvrtc[f"nvrtcGet{kind}Size"](program, ctypes.byref(size))
    text = ctypes.create_string_buffer(size.value)
    nvrtc[f"nvrtcGet{kind}"](program, text)
    return text.value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deps", type=Path, required=True)
    parser.add_argument("--sm", type=int, required=True)
    parser.add_argument("source", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()

    path = library_path(args.deps.resolve(), "nvrtc", windows=False)
    for builtins in path.parent.glob("libnvrtc-builtins.so*"):
        ctypes.CDLL(str(builtins))  # NVRTC asks for it by name alone
    nvrtc, program = ctypes.CDLL(str(path)), ctypes.c_void_p()
    options = (ctypes.c_char_p * 2)(b"-arch=compute_%d" % args.sm, b"-I" + bytes(args.source.parent))
    nvrtc.nvrtcCreateProgram(
        ctypes.byref(program), args.source.read_bytes(), bytes(args.source), 0, None, None
    )
    if nvrtc.nvrtcCompileProgram(program, len(options), options):
        sys.exit(read_output(nvrtc, program, "ProgramLog").decode())
    args.output.write_bytes(read_output(nvrtc, program, "PTX"))


if __name__ == "__main__":
    main()
