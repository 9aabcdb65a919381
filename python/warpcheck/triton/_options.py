"""What the user asked of `install`."""

from dataclasses import dataclass
from pathlib import Path

from warpcheck import _native


@dataclass(frozen=True)
class Options:
    settings: _native.Settings
    save: Path | None
    bisect: bool

    @property
    def replays_failures(self) -> bool:
        return self.save is not None or self.bisect
