"""Runs one compiled kernel."""

import json
import re
import sys
from functools import lru_cache
from math import prod
from operator import index
from typing import Any

import triton
from triton.runtime import _allocation

from warpcheck import _native
from warpcheck._findings import KernelFault, read_findings
from warpcheck.triton._arguments import Arguments
from warpcheck.triton._failures import Snapshot

_INTEGER_TO_POINTER = re.compile(r"llvm\.inttoptr .* to !llvm\.ptr<1>|tt\.int_to_ptr")


class Function:
    """What Triton takes for a loaded binary."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text
        self.makes_pointers = _INTEGER_TO_POINTER.search(text) is not None


@lru_cache(maxsize=256)
def _lowered(function: Function, launch: str) -> _native.Kernel:
    return _native.Kernel(f"{function.name}.mlir", function.text, launch)


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self.source = source
        self.metadata = metadata
        self.types = list(source.signature.values())
        self.tensor_maps = getattr(metadata, "tensordesc_meta", None) or []

    def __call__(
        self,
        x: int,
        y: int,
        z: int,
        stream: int,
        function: Function,
        packed_metadata: Any,
        launch_metadata: Any,
        enter_hook: Any,
        exit_hook: Any,
        *values: Any,
    ) -> None:
        __tracebackhide__ = True
        grid = [index(x), index(y), index(z)]
        self._allocate_scratch(prod(grid), stream)
        if enter_hook is not None:
            enter_hook(launch_metadata)
        if prod(grid) != 0:
            self._run(function, grid, Arguments(self.types, values, self.tensor_maps, function.makes_pointers))
        if exit_hook is not None:
            exit_hook(launch_metadata)

    def _allocate_scratch(self, programs: int, stream: int) -> None:
        """The simulator has scratch memory of its own, but a program with no allocator must fail as on a GPU."""
        size = programs * self.metadata.num_ctas * self.metadata.global_scratch_size
        if size > 0:
            _allocation._allocator.get()(size, self.metadata.global_scratch_align, stream)

    def _run(self, function: Function, grid: list[int], arguments: Arguments) -> None:
        __tracebackhide__ = True
        driver = triton.runtime.driver.active
        options = driver.options
        launch = json.dumps({"function": function.name, "target": driver.chip.name, "grid": grid} | arguments.launch)
        kernel = _lowered(function, launch)
        snapshot = Snapshot(kernel, launch, arguments.inputs) if options.replays_failures else None
        findings, printed, _ = kernel.run(list(arguments.inputs.values()), options.settings)
        if printed:
            sys.stdout.write(printed)
        if findings:
            notes = snapshot.investigate(options, self.source, self.metadata) if snapshot else []
            raise KernelFault(read_findings(findings), notes)
