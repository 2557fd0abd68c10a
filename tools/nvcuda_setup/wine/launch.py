"""How a launcher starts the programs of a prefix."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

OUR_VARIABLES = ("CUDA_", "NVCUDA_", "OPTIX_", "WINEDLLOVERRIDES")


@dataclass(frozen=True)
class Launch:
    wine: Path | None = None
    # None if the launcher does not say.
    uses_proton: bool | None = None
    proton: Path | None = None
    # The folder in which the launcher looks for Protons and other compatibility tools.
    tools_dir: Path | None = None
    environment: Mapping[str, str] = field(default_factory=dict)
    # The variables that the launcher passes on from its own environment. None stands for all.
    inherited: Collection[str] | None = None
    # Variables whose value only a launch would show, such as a command's output.
    unknown: Collection[str] = ()
    # The DLLs that the launcher deletes from system32 at each launch.
    deleted_dlls: Collection[str] = ()
    # Messages on other harm that the launcher does to our DLLs, each with the setting that stops it.
    warnings: Collection[str] = ()

    def withheld(self, environment: Mapping[str, str]) -> list[str]:
        """The variables that affect our DLLs and that the launcher does not pass on."""
        if self.inherited is None:
            return []
        passed = {*self.inherited, *self.environment}
        return sorted(name for name in environment if name.startswith(OUR_VARIABLES) and name not in passed)

    def applied_to(self, environment: Mapping[str, str]) -> dict[str, str]:
        withheld = self.withheld(environment)
        inherited = {name: text for name, text in environment.items() if name not in withheld}
        return {**inherited, **self.environment}
