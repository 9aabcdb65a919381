"""Makes `torch.cuda` describe the simulated chip. A launch has ended when it returns, so streams order nothing."""

import time
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NoReturn

import torch

from warpcheck._findings import Unsupported
from warpcheck.triton._chip import MAX_THREADS, MULTIPROCESSORS, REGISTERS, Chip
from warpcheck.triton._placement import DEVICE, names_device

_MEMORY_BYTES = 16 << 30


class _Context:
    """Selects a device or a stream, of which there is only one."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        pass


class _Event:
    """Times are the simulator's."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.seconds = 0.0

    def record(self, stream: Any = None) -> None:
        self.seconds = time.perf_counter()

    def elapsed_time(self, end: "_Event") -> float:
        return (end.seconds - self.seconds) * 1e3

    def query(self) -> bool:
        return True

    def wait(self, stream: Any = None) -> None:
        pass

    def synchronize(self) -> None:
        pass


class _Stream(_Context):
    cuda_stream = 0
    device = DEVICE

    def record_event(self, event: _Event | None = None) -> _Event:
        event = event or _Event()
        event.record()
        return event

    def query(self) -> bool:
        return True

    def wait_event(self, event: _Event) -> None:
        pass

    def wait_stream(self, stream: "_Stream") -> None:
        pass

    def synchronize(self) -> None:
        pass


def _constant(value: object) -> Callable[..., object]:
    return lambda *args, **kwargs: value


def _refuse_graphs(*args: Any, **kwargs: Any) -> NoReturn:
    raise Unsupported("warpcheck does not emulate CUDA graphs")


def _refuse_autocast() -> None:
    """On tensors in the host's memory, autocast for "cuda" would silently do nothing."""
    enter = torch.autocast.__enter__

    def enter_unless_cuda(autocast: Any) -> Any:
        if autocast.device == "cuda" and autocast._enabled:
            raise Unsupported('warpcheck does not emulate `torch.autocast("cuda")`: cast the tensors by hand')
        return enter(autocast)

    torch.autocast.__enter__ = enter_unless_cuda


def _host_generators() -> None:
    generator = torch.Generator

    class AnyGenerator(type(generator)):  # type: ignore[misc]
        def __instancecheck__(cls, instance: object) -> bool:
            return isinstance(instance, generator)

    class Generator(generator, metaclass=AnyGenerator):  # type: ignore[misc, valid-type]
        def __new__(cls, device: Any = "cpu") -> Any:
            return generator("cpu" if names_device(device) else device)

    torch.Generator = Generator


def install(chip: Chip) -> None:
    major, minor = chip.capability
    name = f"{chip.name}, simulated by warpcheck"
    properties = SimpleNamespace(
        name=name,
        major=major,
        minor=minor,
        gcnArchName=chip.name,
        warp_size=chip.warp_size,
        total_memory=_MEMORY_BYTES,
        multi_processor_count=MULTIPROCESSORS,
        max_threads_per_block=MAX_THREADS,
        max_threads_per_multi_processor=2 * MAX_THREADS,
        regs_per_multiprocessor=REGISTERS,
        shared_memory_per_block_optin=chip.shared_bytes,
        shared_memory_per_multiprocessor=chip.shared_bytes,
    )
    answers = {
        "current_device": DEVICE.index,
        "current_stream": _Stream(),
        "default_stream": _Stream(),
        "device_count": 1,
        "empty_cache": None,
        "get_device_capability": chip.capability,
        "get_device_name": name,
        "get_device_properties": properties,
        "init": None,
        "is_available": True,
        "is_bf16_supported": True,
        "is_current_stream_capturing": False,
        "mem_get_info": (_MEMORY_BYTES, _MEMORY_BYTES),
        "set_device": None,
        "set_stream": None,
        "synchronize": None,
    }
    # `torch._dynamo` fails to import if two of these are one object.
    for function, answer in answers.items():
        setattr(torch.cuda, function, _constant(answer))
    for context in ("device", "device_of", "stream"):
        setattr(torch.cuda, context, type(context, (_Context,), {}))
    torch.cuda.Event = _Event
    torch.cuda.Stream = _Stream
    torch.cuda.CUDAGraph.capture_begin = _refuse_graphs

    # The device shares the host's random numbers.
    torch.cuda.manual_seed = lambda seed: torch.default_generator.manual_seed(seed)
    torch.cuda.manual_seed_all = lambda seed: torch.default_generator.manual_seed(seed)
    torch.cuda.get_rng_state = lambda device=None: torch.get_rng_state()
    torch.cuda.set_rng_state = lambda state, device=None: torch.set_rng_state(state)
    _host_generators()

    # Libraries tell the vendors apart by these.
    torch.version.hip = (torch.version.hip or "7.0.0") if chip.is_amd else None
    torch.version.cuda = None if chip.is_amd else (torch.version.cuda or "12.8")
    _refuse_autocast()
