"""Loads a kernel, and runs it in place."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy.typing as npt

from warpcheck import _native
from warpcheck._arrays import Argument, Memory, describe, is_writable, result_array
from warpcheck._findings import Finding, InvalidInput, read_findings


@dataclass(frozen=True, kw_only=True)
class Launch:
    """As the command's flags of the same names. What is left out comes from the IR."""

    function: str | None = None
    target: str | None = None
    grid: int | Sequence[int] | None = None
    block: int | Sequence[int] | None = None
    subgroup_size: int | None = None
    shared_bytes: int | None = None
    scratch_bytes: int | None = None
    constants: Sequence[int] | None = None

    def to_json(self) -> str:
        return json.dumps(asdict(self) | {"grid": _three_sizes(self.grid), "block": _three_sizes(self.block)})


def _three_sizes(sizes: int | Sequence[int] | None) -> list[int] | None:
    if sizes is None:
        return None
    given = [sizes] if isinstance(sizes, int) else list(sizes)
    return given + [1] * (3 - len(given))


@dataclass(frozen=True, kw_only=True)
class Settings:
    """As the command's flags of the same names."""

    checks: str = "all"
    timeout: float | None = None
    seed: int = 0

    @cached_property
    def native(self) -> _native.Settings:
        return _native.Settings(self.checks, self.timeout, self.seed)


DEFAULT_LAUNCH = Launch()
DEFAULT_SETTINGS = Settings()


@dataclass(frozen=True)
class Execution:
    """What one run gave, besides what it wrote to its arguments."""

    findings: list[Finding]
    printed: str
    results: list[npt.NDArray[Any]]


class Kernel:
    """A function, lowered for one launch. It keeps its plans from one run to the next."""

    def __init__(self, native: _native.Kernel) -> None:
        self.native = native

    @property
    def name(self) -> str:
        return self.native.name

    def run(self, *arguments: object, settings: Settings = DEFAULT_SETTINGS) -> Execution:
        """Runs it on an array, a tensor or a number for each parameter. It writes the arrays in place."""
        described = [describe(argument) for argument in arguments]
        self._check_written(arguments, described)
        findings, printed, results = self.native.run(described, settings.native)
        return Execution(read_findings(findings), printed, [result_array(*result) for result in results])

    def _check_written(self, arguments: Sequence[object], described: Sequence[Argument]) -> None:
        arrays = {position: memory for position, memory in enumerate(described) if isinstance(memory, Memory)}
        for position, (name, is_written) in enumerate(self.native.parameters):
            if not is_written or position not in arrays:
                continue
            if not is_writable(arguments[position]):
                raise InvalidInput(f"the kernel writes {name}, and its array is read-only")
            for other, memory in arrays.items():
                if other != position and memory.overlaps(arrays[position]):
                    raise InvalidInput(f"the kernel writes {name}, which shares memory with argument {other}")


def load(path: str | os.PathLike[str], launch: Launch = DEFAULT_LAUNCH) -> Kernel:
    """Reads a kernel from a file, in any language that the command reads."""
    return Kernel(_native.Kernel(os.fspath(path), None, launch.to_json()))


def parse(text: str, launch: Launch = DEFAULT_LAUNCH, name: str = "kernel.mlir") -> Kernel:
    """Reads a kernel from its text. Findings call that `name`."""
    return Kernel(_native.Kernel(name, text, launch.to_json()))
