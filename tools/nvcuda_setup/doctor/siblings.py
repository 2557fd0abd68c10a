"""The DLLs beside nvcuda.dll. Each is tried in a process of its own, since CUDA works without them."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ..install.cuda13 import HYBRID_DLL
from ..install.stage import build_id
from ..wine import overrides
from ..wine.runner import Wine
from .libraries import Copies, find_dll
from .messages import Message
from .probe import run_probe
from .probe_result import ProbeResult


class Sibling(NamedTuple):
    name: str
    copies: Copies
    probe: ProbeResult
    override: overrides.Entry | None

    @property
    def success(self) -> str | None:
        return self.probe.value("works") if self.probe.finished else None

    @property
    def remark(self) -> str | None:
        """What is wrong with this DLL, if anything."""
        failure = None if self.success else f"{self.name}.dll does not work: {self._cause()}"
        # NVIDIA's own hybrid DLL is fine too, and diagnosis.notes() reports a missing hybrid DLL.
        if f"{self.name}.dll" == HYBRID_DLL:
            return failure if self.copies.loaded else None
        is_ours = self.copies.loaded and build_id(self.copies.loaded)
        if self.success:
            return None if is_ours else f"{self.name}.dll is another project's. {self._remedy()}"
        if self.copies.loaded and not is_ours:
            return f"{self.name}.dll is another project's, and does not work. {self._remedy()}"
        return failure

    def _remedy(self) -> str:
        if self.override and not self.override.prefers_native:
            return f"WINEDLLOVERRIDES has {self.override.text}; take {self.name} out of it."
        return "`nvcuda-setup install` puts ours in."

    def _cause(self) -> str:
        if message := self.probe.logged(Message.NO_DRIVER_LIBRARY):
            return f"{message}. Install that part of the driver, or start the container with it."
        if self.probe.errors:
            return f"{self.probe.errors[0]}."
        if error := self.probe.value("dll-error"):
            return f"it did not load (error {error}). {self._remedy()}"
        if failure := self.probe.value("fails"):
            return f"{failure}. See whether nvidia-smi works."
        return (
            f"the check {'hung' if self.probe.status is None else 'crashed'} in {self.probe.value('step')}."
        )


def try_sibling(name: str, wine: Wine, program: Path, time_limit: float) -> Sibling:
    probe = run_probe(wine, program, name, time_limit)
    return Sibling(
        name, find_dll(name, probe, wine.prefix), probe, overrides.entry_for(name, wine.environment())
    )
