"""Saves or bisects a launch that failed, from a copy of the arguments that it started with."""

import ctypes
import os
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import triton

from warpcheck import _native
from warpcheck._arrays import Argument, Memory
from warpcheck._findings import Error
from warpcheck._jobs import Job, read_report
from warpcheck.triton._compiler import options_of
from warpcheck.triton._options import Options

_STANDARD_ERROR = 2


class Snapshot:
    """A launch, as it was before it ran."""

    def __init__(self, kernel: _native.Kernel, launch: str, inputs: dict[int, Argument]) -> None:
        self.kernel = kernel
        self.launch = launch
        self.inputs = dict(inputs)
        self._copies: list[Any] = []
        for number, memory in inputs.items():
            if isinstance(memory, Memory):
                copy = ctypes.create_string_buffer(memory.nbytes)
                ctypes.memmove(copy, memory.address, memory.nbytes)
                self._copies.append(copy)
                self.inputs[number] = memory._replace(address=ctypes.addressof(copy))

    def investigate(self, options: Options, source: Any, metadata: Any) -> list[str]:
        """Does what the options ask for, and gives the notes for the exception."""
        notes = []
        # The finding matters more than a failure to say more about it.
        try:
            if options.save is not None:
                notes.append(self._save(options.save, options.settings))
            if options.bisect:
                notes.append(self._bisect(source, metadata, options.settings))
        except (Error, OSError) as error:
            notes.append(f"warpcheck could not save or bisect this launch: {error}")
        return notes

    def _save(self, parent: Path, settings: _native.Settings) -> str:
        parent.mkdir(parents=True, exist_ok=True)
        folder = parent / f"{self.kernel.name}-{uuid.uuid4().hex[:8]}"
        self.kernel.save(folder, self.inputs, settings)
        return f"to replay this launch: warpcheck run {folder}"

    def _bisect(self, source: Any, metadata: Any, settings: _native.Settings) -> str:
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "passes.log")
            environment = {"MLIR_ENABLE_DUMP": "1", "TRITON_ALWAYS_COMPILE": "1"}
            with _standard_error_to(log), mock.patch.dict(os.environ, environment):
                triton.compile(source, metadata.target, options_of(metadata))
            return read_report(_native.bisect(log, self.launch, Job(self.inputs, settings))).summary.rstrip()


@contextmanager
def _standard_error_to(path: Path) -> Iterator[None]:
    """Redirects the file descriptor, since MLIR's pass manager writes its dumps there."""
    sys.stderr.flush()
    original = os.dup(_STANDARD_ERROR)
    try:
        with path.open("wb") as file:
            os.dup2(file.fileno(), _STANDARD_ERROR)
        yield
    finally:
        os.dup2(original, _STANDARD_ERROR)
        os.close(original)
