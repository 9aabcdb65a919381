"""Turns a launch's Python arguments into buffers, views and scalars.

A buffer is a whole storage, and is passed once. So views and aliases work, and races between them are found.
"""

import ctypes
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import index
from typing import Any

import numpy as np
import torch

from warpcheck._arrays import Argument, Memory, element_of
from warpcheck._findings import InvalidInput
from warpcheck.triton._placement import device_storages

# The buffers that no argument points into are numbered from here, past the arguments of every stage.
_FIRST_UNLISTED = 10_000
_TF32_IN_PTX = 11
_SWIZZLE_BYTES = (0, 32, 64, 128)


@dataclass(slots=True)
class _Buffer:
    start: int
    end: int
    element: str
    # The first argument that points into it.
    number: int
    # The buffer that it has become a part of, where storages overlap.
    merged_into: "_Buffer | None" = None

    def memory(self) -> Memory:
        # The native module makes an array flat where its shape does not cover it.
        return Memory(self.start, self.end - self.start, self.element, (0,))


class Arguments:
    """One launch's. `inputs` and `launch` are as in a case folder, and `inputs` is in the order of the parameters."""

    def __init__(self, types: Iterable[Any], values: Iterable[Any], tensor_maps: Sequence[Any], scans: bool) -> None:
        """`tensor_maps` is Triton's metadata of each. `scans` says whether the kernel makes pointers of integers."""
        self.launch: dict[str, Any] = {}
        self._count = 0
        self._scalars: dict[int, int | float] = {}
        self._pointers: list[tuple[int, int, _Buffer]] = []
        self._storages: list[Any] = []
        self._tensor_maps = iter(tensor_maps)
        # The tensors' real addresses and devices are needed here.
        with torch._C.DisableTorchFunction():
            self._add_all(types, values)
        buffers = [buffer for _, _, buffer in self._pointers]
        targets = self._pointed_at(buffers) if scans else []

        inputs: dict[int, Argument] = dict(self._scalars)
        for buffer in _merge(buffers + targets):
            inputs[buffer.number] = buffer.memory()
        self.inputs = dict(sorted(inputs.items()))
        for position, address, buffer in self._pointers:
            whole = buffer.merged_into or buffer
            if whole.number != position or whole.start != address:
                self._state("views", position, {"argument": whole.number, "offset": address - whole.start})
        for buffer in targets:
            whole = buffer.merged_into or buffer
            self._state("host_addresses", whole.number, {"start": whole.start, "end": whole.end})

    def _state(self, field: str, number: int, value: object) -> None:
        self.launch.setdefault(field, {})[number] = value

    def _add_all(self, types: Iterable[Any], values: Iterable[Any]) -> None:
        for kind, value in zip(types, values, strict=True):
            if isinstance(kind, tuple):
                self._add_all(kind, value)
            elif kind == "constexpr":
                continue
            elif kind[0] == "*":
                self._add_pointer(value)
            elif kind.startswith("tensordesc"):
                self._add_descriptor(value)
            elif kind[0] in "iu":
                self._add_scalar(index(value) & ((1 << int(kind[1:])) - 1))
            else:
                self._add_scalar(float(value))

    def _add_scalar(self, value: float) -> None:
        self._scalars[self._count] = value
        self._count += 1

    def _add_pointer(self, value: Any) -> None:
        address = value or 0 if isinstance(value, int | None) else value.data_ptr()
        # `triton.reinterpret` wraps a tensor.
        tensor = value if isinstance(value, torch.Tensor) else getattr(value, "base", None)
        if address == 0:
            buffer = _Buffer(0, 0, "i8", self._count)
        elif isinstance(tensor, torch.Tensor):
            buffer = self._buffer(tensor.untyped_storage(), element_of(tensor.dtype) or "i8", self._count)
        else:
            buffer = self._buffer(self._storage_at(address), "i8", self._count)
        self._pointers.append((self._count, address, buffer))
        self._count += 1

    def _storage_at(self, address: int) -> Any:
        for storage in device_storages:
            if 0 <= address - storage.data_ptr() < storage.nbytes():
                return storage
        raise InvalidInput(f"argument {self._count} is the address {address:#x}, which is in no tensor on the device")

    def _buffer(self, storage: Any, element: str, number: int) -> _Buffer:
        if storage.device.type != "cpu":
            raise InvalidInput(f"argument {number} is on the real device {storage.device}, which warpcheck cannot read")
        self._storages.append(storage)
        start = storage.data_ptr()
        # Truth values are bytes to a kernel.
        return _Buffer(start, start + storage.nbytes(), "i8" if element == "i1" else element, number)

    def _add_descriptor(self, descriptor: Any) -> None:
        """It is a tensor map or its plain fields, and then its sizes and strides again."""
        sizes_and_strides = [*descriptor.shape, *descriptor.strides]
        flags = []
        if hasattr(descriptor, "padding"):
            flags.append(descriptor.padding == "nan")
        if hasattr(descriptor, "round_f32_to_tf32"):
            flags.append(descriptor.round_f32_to_tf32)

        metadata = next(self._tensor_maps, None)
        if metadata is not None:
            self._state("tensor_maps", self._count, _tensor_map(descriptor, metadata))
        self._add_pointer(descriptor.base)
        fields = [] if metadata is not None else sizes_and_strides + flags
        for number in fields + sizes_and_strides:
            self._add_scalar(int(number))

    def _pointed_at(self, buffers: list[_Buffer]) -> list[_Buffer]:
        """The device's storages whose address is in a scalar, in `buffers`, or in another such storage."""
        unseen = list(device_storages)
        integers = [value for value in self._scalars.values() if isinstance(value, int) and value > 0]
        queue = [np.array(integers, np.uint64), *map(_words, buffers)]
        found: list[_Buffer] = []
        while queue:
            for storage in _holding(np.sort(queue.pop()), unseen):
                found.append(self._buffer(storage, "i8", _FIRST_UNLISTED + len(found)))
                queue.append(_words(found[-1]))
                unseen.remove(storage)
        return found


def _words(buffer: _Buffer) -> Any:
    start = buffer.start + -buffer.start % 8
    count = max(0, buffer.end - start) // 8
    return np.ctypeslib.as_array((ctypes.c_uint64 * count).from_address(start)) if count else np.empty(0, np.uint64)


def _holding(sorted_addresses: Any, storages: list[Any]) -> Iterator[Any]:
    for storage in list(storages):
        bounds = np.array([storage.data_ptr(), storage.data_ptr() + storage.nbytes()], np.uint64)
        first, last = sorted_addresses.searchsorted(bounds)
        if first < last:
            yield storage


def _merge(buffers: list[_Buffer]) -> list[_Buffer]:
    """Joins those that overlap, as two storages made of one NumPy array may."""
    merged: list[_Buffer] = []
    for buffer in sorted(buffers, key=lambda buffer: buffer.start):
        if merged and buffer.start < merged[-1].end:
            whole = merged[-1]
            whole.end = max(whole.end, buffer.end)
            whole.number = min(whole.number, buffer.number)
            buffer.merged_into = whole
        else:
            merged.append(buffer)
    return merged


def _tensor_map(descriptor: Any, metadata: dict[str, Any]) -> dict[str, Any]:
    is_tf32 = getattr(descriptor, "round_f32_to_tf32", False)
    return {
        "box": metadata["block_size"],
        "swizzle": _SWIZZLE_BYTES[metadata["swizzle"]],
        "nan": getattr(descriptor, "padding", None) == "nan",
        "layout": {
            "element": _TF32_IN_PTX if is_tf32 else metadata["elem_type"],
            "sizes": [int(size) for size in descriptor.shape],
            "strides": [int(stride) for stride in descriptor.strides],
        },
    }
