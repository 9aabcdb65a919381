"""Takes the place of the vendor's driver in Triton."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

import torch
import triton
from triton.backends import Backend, backends
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase

from warpcheck._findings import InvalidInput, Unsupported
from warpcheck.triton import _compiler, _cuda, _tensors
from warpcheck.triton._chip import MAX_THREADS, MULTIPROCESSORS, REGISTERS, Chip
from warpcheck.triton._launcher import Function, Launcher
from warpcheck.triton._options import Options
from warpcheck.triton._placement import DEVICE

_OLDEST_TRITON = (3, 5)
# Only the vendor's assembler knows the real number. Programs divide by it to estimate their occupancy.
_REGISTERS_OF_A_THREAD = 32


class _Utils:
    def __init__(self, chip: Chip) -> None:
        self.chip = chip

    def load_binary(self, name: str, binary: bytes, shared: int, device: int) -> tuple[Any, ...]:
        """Gives the module, the function, the registers, the spills and the most threads."""
        function = Function(name, binary.decode())
        return function, function, _REGISTERS_OF_A_THREAD, 0, MAX_THREADS

    def unload_module(self, module: Function) -> None:
        pass

    def get_device_properties(self, device: int) -> dict[str, Any]:
        return {
            "arch": self.chip.name,
            "max_num_regs": REGISTERS,
            "max_shared_mem": self.chip.shared_bytes,
            "max_threads_per_sm": 2 * MAX_THREADS,
            "multiprocessor_count": MULTIPROCESSORS,
            "warpSize": self.chip.warp_size,
        }


def _run_once(launch: Callable[[], object], quantiles: Sequence[float], **kwargs: Any) -> list[float]:
    """The autotuner's benchmark. Each config is checked, and all tie, so that the choice never varies."""
    launch()
    return [1.0 for _ in quantiles]


class Driver(DriverBase):
    # Triton makes a driver with no arguments, so `install` sets these on the class.
    chip: Chip
    options: Options
    launcher_cls = Launcher

    def __init__(self) -> None:
        self.utils = _Utils(self.chip)

    @classmethod
    def is_active(cls) -> bool:
        return True

    def get_current_target(self) -> Any:
        if self.chip.is_amd:
            return GPUTarget("hip", self.chip.name, self.chip.warp_size)
        return GPUTarget("cuda", int(self.chip.name.removeprefix("sm_")), self.chip.warp_size)

    def map_python_to_cpp_type(self, ty: str) -> Any:
        return import_module(f"triton.backends.{_vendor(self.chip)}.driver").ty_to_cpp(ty)

    def get_active_torch_device(self) -> Any:
        return DEVICE

    def get_current_device(self) -> int:
        return 0

    def set_current_device(self, device: int) -> None:
        pass

    def get_current_stream(self, device: int | None = None) -> int:
        return 0

    def get_device_capability(self, device: int | None = None) -> tuple[int, int]:
        return self.chip.capability

    def get_device_interface(self) -> Any:
        return torch.cuda

    def get_benchmarker(self) -> Callable[..., list[float]]:
        return _run_once

    def get_empty_cache_for_benchmark(self) -> None:
        pass

    def clear_cache(self, cache: None) -> None:
        pass


def _vendor(chip: Chip) -> str:
    return "amd" if chip.is_amd else "nvidia"


def install(chip: Chip, options: Options) -> None:
    installed = getattr(Driver, "chip", None)
    if installed is not None and installed != chip:
        raise InvalidInput(f"this process already simulates {installed.name}, and Triton keeps kernels made for that")
    if tuple(int(part) for part in triton.__version__.split(".")[:2]) < _OLDEST_TRITON:
        raise Unsupported(f"the driver needs Triton 3.5 or later, and this is {triton.__version__}")
    Driver.options = options
    if installed is not None:
        return

    Driver.chip = chip
    vendor = _vendor(chip)
    backends[vendor] = Backend(_compiler.stopping_backend(backends[vendor].compiler), Driver)
    _compiler.install()
    _cuda.install(chip)
    _tensors.install()
    triton.runtime.driver.set_active(Driver())
