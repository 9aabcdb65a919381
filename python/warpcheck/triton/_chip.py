"""The simulated GPU."""

from dataclasses import dataclass

from warpcheck import _native

MAX_THREADS = 1024
REGISTERS = 65536
# Persistent kernels size their grids by this. With few, each program takes several turns of its loop on small inputs.
MULTIPROCESSORS = 8


@dataclass(frozen=True)
class Chip:
    name: str
    warp_size: int
    shared_bytes: int

    @staticmethod
    def named(name: str) -> "Chip":
        return Chip(*_native.chip(name))

    @property
    def is_amd(self) -> bool:
        return self.name.startswith("gfx")

    @property
    def capability(self) -> tuple[int, int]:
        """As `torch.cuda.get_device_capability` gives it: (9, 0) for sm_90, and (9, 4) for gfx942."""
        digits = self.name[3:-1] if self.is_amd else self.name[3:]
        return int(digits[:-1]), int(digits[-1])
