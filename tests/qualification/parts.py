"""What qualifies a machine: runs of tests/run's suites, in parts, and the features that they show."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from harness.names import matches

from .reasons import NO_DISPLAY, NO_DXVK, NO_GPU, NO_GRAPHICS, NO_WOW64, OLD_WINE

# The rows of the page.
FEATURES = [
    DRIVER := "Driver API",
    EXITS := "Exits and faults",
    BUDGET := "Pinned-memory budget",
    TOOLS := "Doctor, debug options",
    OLD_RUNTIMES := "Runtimes 11, 12",
    RUNTIME_13 := "Runtime 13",
    LIBRARIES := "cuBLAS, cuFFT, cuRAND, NVRTC",
    NVJPEG := "nvJPEG",
    NVML := "NVML, nvidia-smi",
    DECODING := "Video decoding",
    ENCODING := "Video encoding",
    OPTIX := "OptiX",
    LEAKS := "Video, OptiX leaks",
    ADAPTERS := "OpenGL, adapters",
    WINED3D := "Direct3D, wined3d",
    DXVK := "Direct3D, DXVK",
    EXTERNAL := "External: Vulkan",
    EXTERNAL_11 := "External: Direct3D 11",
    EXTERNAL_12 := "External: Direct3D 12",
    WOW64 := "32-bit programs",
    M := "M's workload",
    DOTNET := ".NET",
    FFMPEG := "ffmpeg decoding",
    MITSUBA := "Mitsuba",
    XGBOOST := "XGBoost",
    ONNXRUNTIME := "onnxruntime",
    NUMBA := "numba-cuda",
    WARP := "Warp",
    BENCHMARKS := "Benchmarks",
]
# The Wines on which a job runs in its turn. The others get what time is left at the end.
FIRST, EACH_VERSION, EACH = range(3)


class Job(NamedTuple):
    suite: str
    # The tests of each feature, by name. A test belongs to the first feature that names it.
    tests: Mapping[str, str]
    exclude: str = ""
    options: str = ""
    wines: int = FIRST
    # What keeps it from running.
    obstacles: tuple[str, ...] = ()

    def names(self, text: str) -> list[str]:
        return [f"{self.suite}/{name}" for name in text.split()]

    def features_of(self, test: str) -> list[str]:
        """A failure of the suite itself belongs to all."""
        for feature, text in self.tests.items():
            if any(matches(name, test) for name in self.names(text)):
                return [feature]
        return list(self.tests)

    @property
    def is_timed(self) -> bool:
        return BENCHMARKS in self.tests


class Part(NamedTuple):
    about: str
    # The longest come first.
    jobs: list[Job]
    # For timings, and tests that watch the GPU's free memory or fill a small pinned-memory budget.
    alone: bool = False


GPU = (NO_GPU,)
WINDOWS = (NO_DISPLAY, NO_GRAPHICS)
PLAIN = "--debug-options=none"
ONE_ROUND = "--repeat=1"
LEAK_TESTS = "nvcuvid_leaks nvoptix_leaks"
BUDGET_TESTS = "test_budget test_runtime13/test_the_budget* test_trace/test_numbers_do_not*"
ALL_CONFORMANCE = {
    DECODING: "nvcuvid_*",
    ENCODING: "nvenc_frames",
    OPTIX: "nvoptix_*",
    NVML: "nvml_*",
    DRIVER: "*",
}


def direct3d(tests: str, options: str = "", feature: str | None = None) -> list[Job]:
    """On each renderer. wined3d copies through the host on any Wine, so one Wine shows it."""
    return [
        Job("graphics", {feature or WINED3D: tests}, "", options, FIRST, WINDOWS),
        Job("graphics", {feature or DXVK: tests}, "", options, EACH, (*WINDOWS, NO_DXVK)),
    ]


def timing(suite: str, tests: str = "*") -> Job:
    return Job(suite, {BENCHMARKS: tests}, options="--bench", obstacles=GPU)


# The most valuable come first.
PARTS = {
    "driver": Part(
        "the DLLs against their native builds, exits, the doctor",
        [
            Job("conformance", ALL_CONFORMANCE, f"{LEAK_TESTS} memory pinned nvml_processes", wines=EACH),
            Job("lifecycle", {EXITS: "*"}, wines=EACH),
            Job("doctor", {TOOLS: "*/test_healthy_on_a_gpu */test_every_gpu_hidden"}, wines=EACH),
        ],
    ),
    "graphics": Part(
        "OpenGL, Vulkan, Direct3D, external memory",
        [
            *direct3d("sharing_data*"),
            Job(
                "external",
                {EXTERNAL: "vulkan", EXTERNAL_11: "direct3d11", EXTERNAL_12: "direct3d12"},
                wines=EACH,
                obstacles=(OLD_WINE, *WINDOWS),
            ),
            *direct3d("sharing_rules* sharing_order* sharing_frames"),
            *direct3d("sharing_formats sharing_back_buffer* sharing_exit* encoder"),
            Job("graphics", {ADAPTERS: "adapter opengl vulkan direct3d"}, wines=EACH, obstacles=WINDOWS),
        ],
    ),
    "runtimes": Part(
        "NVIDIA's runtimes and libraries",
        [
            Job(
                "apps",
                {
                    RUNTIME_13: "cudart-13* two_runtimes-13",
                    OLD_RUNTIMES: "cudart-* two_runtimes",
                    NVJPEG: "nvjpeg*",
                    LIBRARIES: "*",
                },
                "*large_allocation",
                PLAIN,
                obstacles=GPU,
            )
        ],
    ),
    "programs": Part(
        "ffmpeg, Mitsuba, XGBoost, onnxruntime",
        [
            Job(
                "programs",
                {
                    ENCODING: "ffmpeg-*-encode",
                    FFMPEG: "ffmpeg-*",
                    MITSUBA: "mitsuba",
                    XGBOOST: "xgboost-*",
                    ONNXRUNTIME: "onnxruntime",
                },
                obstacles=GPU,
            )
        ],
    ),
    "integration": Part(
        "faults, logs and files",
        [
            Job(
                "integration",
                {
                    EXITS: "test_faults",
                    RUNTIME_13: "test_runtime13",
                    NVML: "test_nvml test_nvidia_smi",
                    TOOLS: "test_trace test_images test_compiling",
                    DRIVER: "*",
                },
                # A kit lacks what test_exports reads, and the others bring libraries of their own.
                f"{BUDGET_TESTS} test_exports test_sample test_empty test_forwarding",
            )
        ],
    ),
    # These two mostly compile, while the parts above wait for the kernel module.
    "warp": Part("Warp's own tests", [Job("programs", {WARP: "warp-*"}, obstacles=GPU)]),
    "numba": Part("numba-cuda's own tests", [Job("programs", {NUMBA: "numba-*"}, obstacles=GPU)]),
    "memory": Part(
        "large allocations and the pinned-memory budget",
        [
            Job(
                "conformance",
                {DRIVER: "memory", BUDGET: "pinned", NVML: "nvml_processes"},
                options=PLAIN,
                wines=EACH,
            ),
            Job("integration", {BUDGET: BUDGET_TESTS}),
            Job(
                "apps",
                {RUNTIME_13: "cudart-13*-large_allocation", OLD_RUNTIMES: "*large_allocation"},
                options=PLAIN,
                obstacles=GPU,
            ),
            Job("programs", {NVML: "pynvml"}, obstacles=GPU),
        ],
        alone=True,
    ),
    "32-bit": Part("32-bit programs", [Job("wow64", {WOW64: "*"}, wines=EACH, obstacles=(NO_WOW64,))], True),
    "time-calls": Part("single calls", [Job("bench", {BENCHMARKS: "calls"}, wines=EACH_VERSION)], True),
    "time-frames": Part("a shared 4K frame", direct3d("*", "--bench", BENCHMARKS), True),
    "graphics-memory": Part("Direct3D's clean-up and leaks", direct3d("sharing_ends* sharing_leaks"), True),
    "m": Part("M's workload", [Job("m", {M: "*"}, options="--safety-stop=4", obstacles=GPU)], True),
    "dotnet": Part("a C# program", [Job("dotnet", {DOTNET: "*"})], True),
    "time-programs": Part("real programs", [timing("programs")], True),
    "time-libraries": Part("cuFFT, cuBLAS and M's workload", [timing("apps"), timing("m")], True),
    "time-warm": Part("first starts", [timing("bench-first-start", "xgboost")], True),
    # A round takes over half a minute.
    "time-strain": Part("growth and contention", [Job("bench", {BENCHMARKS: "strain"}, "", ONE_ROUND)], True),
    "leaks": Part("decoders and OptiX contexts", [Job("conformance", {LEAKS: LEAK_TESTS}, "", PLAIN)], True),
}
