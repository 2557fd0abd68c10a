"""Times one source on Linux and under Wine, in interleaved batches, and prints a Markdown table."""

from __future__ import annotations

import argparse
import statistics
import tempfile
from collections import defaultdict
from typing import NamedTuple

from harness.hosts import Linux, Prefix
from harness.options import chosen_wines, host_options
from harness.runner import start_hosts
from programs.apps.libraries import library_path

from .servers import Server
from .strain import Strain
from .targets import verdict


class Row(NamedTuple):
    title: str
    workload: str
    operations: int
    unit: str = "µs"
    extra_sides: tuple[str, ...] = ()
    cpu_time: bool = False


UNITS = {"ns": 1, "µs": 1e3, "ms": 1e6}
SIDES = ("Linux", "Wine", "Bare unix call", "With NVCUDA_STATS")
BARE = SIDES[2:3]
PINNING = [
    Row("Pin and unpin 1 MiB, by allocation", "pin_and_unpin", 20, extra_sides=BARE),
    Row("Pin and unpin 1 MiB, by registration", "register_and_unregister", 20),
]
ROWS = [
    Row("cuCtxGetCurrent", "cheapest", 1_000_000, "ns", SIDES[2:]),
    Row("cuCtxGetCurrent on 16 threads at once", "cheapest_on_16_threads", 3_000_000, "ns"),
    Row("Kernel launch", "launch", 4000, extra_sides=BARE),
    Row("Launch, then synchronize", "launch_and_wait", 2000, extra_sides=BARE),
    Row("Graph launch", "graph_launch", 2000, extra_sides=BARE),
    Row("4 KiB async copy", "small_copy", 4000, extra_sides=BARE),
    Row("256 MiB pinned copy", "pinned_copy", 4, "ms"),
    Row("256 MiB pageable copy", "pageable_copy", 2, "ms"),
    *PINNING,
    Row("Callback, then synchronize", "callback_and_wait", 1000),
    Row("One of many queued callbacks", "queued_callback", 4000),
    Row("CPU time for a callback each millisecond", "rare_callback", 40, cpu_time=True),
    Row("CPU time in an idle millisecond", "idle", 40, cpu_time=True),
    Row("cuCtxGetCurrent, once callbacks are in use", "cheapest", 1_000_000, "ns"),
    Row("Context storage read", "context_storage", 1_000_000, "ns"),
]
RUNTIME_ROWS = [
    Row("CUDA 13: cudaGetDevice", "runtime_get_device", 1_000_000, "ns"),
    Row("CUDA 13: cudaLaunchKernel", "runtime_launch", 4000),
]
GROWTH = [("modules", "keep_modules", 100), ("pinned blocks", "keep_pinned_blocks", 10_000)]


class Bench:
    def __init__(self, args: argparse.Namespace, prefix: Prefix, linux: Linux) -> None:
        self.args = args
        self.has_runtime = library_path(args.deps, "cudart-13.5", windows=True).exists()
        self.hosts = dict(zip(SIDES, (linux, prefix, prefix, prefix)))
        self.samples: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def measure(self, servers: dict[str, Server], row: Row) -> None:
        sides = [*SIDES[:2], *row.extra_sides]
        for batch in range(self.args.batches + 1):
            for side in sides:  # no side ever follows itself, which would find the GPU warm
                value = (servers[side].cpu_ns if row.cpu_time else servers[side].time_ns)(
                    row.workload, row.operations
                )
                if batch:  # the first warms up
                    self.samples[row.title, row.unit][side].append(value / UNITS[row.unit])

    def measure_growth(self, side: str, server: Server) -> None:
        for noun, workload, count in GROWTH:
            memory, total_ns = server.resident_mib(), 0.0
            for more, so_far in ((count, count), (9 * count, 10 * count)):
                total_ns += server.time_ns(workload, more) * more
                self.samples[f"Time for {so_far:,} {noun}", "ms"][side].append(total_ns / 1e6)
                self.samples[f"Memory for {so_far:,} {noun}", "MiB"][side].append(
                    server.resident_mib() - memory
                )

    def start_servers(self, settings: dict[str, dict[str, str]]) -> dict[str, Server]:
        servers = {}
        for side, env in settings.items():
            if self.has_runtime and side in SIDES[:2]:
                env = {
                    **env,
                    "BENCH_RUNTIME": str(library_path(self.args.deps, "cudart-13.5", side == "Wine")),
                }
            servers[side] = Server(self.hosts[side], self.args.build / "testbin/bench", env)
        return servers

    def run_round(self, stats: str) -> None:
        servers = self.start_servers(dict(zip(SIDES, ({}, {}, {"BENCH_BARE": "1"}, {"NVCUDA_STATS": stats}))))
        try:
            for server in servers.values():
                server.time_ns("idle", 1)
            for row in ROWS + (RUNTIME_ROWS if self.has_runtime else []):
                self.measure(servers, row)
            for side in SIDES[:3]:
                self.measure_growth(side, servers[side])
            # The driver then serves an allocation from a chunk that it has already pinned.
            for row, operations in zip(PINNING, (2000, 20)):
                self.measure(
                    servers,
                    row._replace(title=f"{row.title}, with 100,000 blocks live", operations=operations),
                )
            # While these processes hold the GPU, no start pays for waking it.
            for side in SIDES[:2] * 2:
                time, memory = self.hosts[side].run(self.args.build / "testbin/startup").stdout.split()
                self.samples["From loading to the first allocation", "ms"][side].append(float(time))
                self.samples["Memory up to the first allocation", "MiB"][side].append(float(memory))
        finally:
            for server in servers.values():
                server.close()

    def run_strain_round(self) -> None:
        for side in SIDES[:2]:
            for title, unit, value in Strain(self.hosts[side], self.args.build / "testbin/bench").measure():
                self.samples[title, unit][side].append(value)

    def print_table(self) -> None:
        print(f"| Work | Linux | {self.hosts['Wine'].name} | Ratio | Difference | Target | Also |")
        print("|---" * 7 + "|")
        for (title, unit), sides in self.samples.items():
            native, wine = (statistics.median(sides[side]) for side in SIDES[:2])
            also = "; ".join(f"{side}: {summary(sides[side])}" for side in SIDES[2:] if side in sides)
            bare = statistics.median(sides[BARE[0]]) if BARE[0] in sides else None
            ratio = f"{wine / native:.3f}" if native else ""
            cells = [f"{title} ({unit})", summary(sides["Linux"]), summary(sides["Wine"]), ratio]
            print(
                "|",
                " | ".join([*cells, f"{wine - native:+.3g}", verdict(title, native, wine, bare), also]),
                "|",
            )


def summary(values: list[float]) -> str:
    """The median, and half the distance between the quartiles."""
    low, median, high = statistics.quantiles(values * 2, method="inclusive")
    return f"{median:.4g} ± {(high - low) / 2:.2g}"


def main() -> None:
    parser = host_options(__doc__, mock=False)
    parser.add_argument("--rounds", type=int, default=9, help="each has new processes")
    parser.add_argument("--strain-rounds", type=int, default=3, help="of the rows on growth and contention")
    parser.add_argument("--batches", type=int, default=3)
    args = parser.parse_args()

    for wine in chosen_wines(args):
        with start_hosts(args, wine) as hosts, tempfile.TemporaryDirectory() as stats:
            bench = Bench(args, hosts.wine, hosts.linux)
            for _ in range(args.rounds):
                bench.run_round(stats)
            for _ in range(args.strain_rounds):
                bench.run_strain_round()
        bench.print_table()
        if not bench.has_runtime:
            print(f"\nCUDA 13's rows were skipped, since {args.deps} has no cudart-13.5.")


if __name__ == "__main__":
    main()
