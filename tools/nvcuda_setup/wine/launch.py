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
    # The folder in which it finds Protons.
    shelf: Path | None = None
    environment: Mapping[str, str] = field(default_factory=dict)
    # The variables that it passes on, if not all.
    inherited: Collection[str] | None = None
    # The variables that it sets to something that only a launch would show, such as a command's output.
    unknown: Collection[str] = ()
    # The DLLs that it deletes from system32 at each launch.
    deleted_dlls: Collection[str] = ()
    # What else it does to our DLLs, with the setting that stops it. Under Proton, our tool undoes both.
    warnings: Collection[str] = ()

    def withheld(self, environment: Mapping[str, str]) -> list[str]:
        """Of those that bear on our DLLs."""
        if self.inherited is None:
            return []
        passed = {*self.inherited, *self.environment}
        return sorted(name for name in environment if name.startswith(OUR_VARIABLES) and name not in passed)

    def applied_to(self, environment: Mapping[str, str]) -> dict[str, str]:
        withheld = self.withheld(environment)
        return {
            **{name: text for name, text in environment.items() if name not in withheld},
            **self.environment,
        }
