"""Describes NumPy arrays and torch tensors to the native module, without a copy."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import ml_dtypes
import numpy as np
import numpy.typing as npt

from warpcheck._findings import InvalidInput, Unsupported


class Memory(NamedTuple):
    """The native module trusts this, so whoever passes it must keep its owner alive for the call."""

    address: int
    nbytes: int
    element: str
    shape: Sequence[int]

    @property
    def end(self) -> int:
        return self.address + self.nbytes

    def overlaps(self, other: "Memory") -> bool:
        return max(self.address, other.address) < min(self.end, other.end)


Argument: TypeAlias = int | float | str | Memory

_DTYPES: dict[str, Any] = {
    "i1": np.bool_,
    "i4": ml_dtypes.int4,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    "bf16": ml_dtypes.bfloat16,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E4M3FNUZ": ml_dtypes.float8_e4m3fnuz,
    "f8E5M2": ml_dtypes.float8_e5m2,
    "f8E5M2FNUZ": ml_dtypes.float8_e5m2fnuz,
    "f8E8M0FNU": ml_dtypes.float8_e8m0fnu,
    "f6E2M3FN": ml_dtypes.float6_e2m3fn,
    "f6E3M2FN": ml_dtypes.float6_e3m2fn,
    "f4E2M1FN": ml_dtypes.float4_e2m1fn,
}
_ELEMENTS = {np.dtype(dtype).name: element for element, dtype in _DTYPES.items()}


def element_of(dtype: object) -> str | None:
    """The IR's name for a dtype of NumPy or torch. Integers have no sign there."""
    return _ELEMENTS.get(str(dtype).removeprefix("torch.").removeprefix("u"))


def is_writable(value: object) -> bool:
    return not isinstance(value, np.ndarray) or value.flags.writeable


def describe(value: Any) -> Argument:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int | float | str):
        return value

    torch = sys.modules.get("torch")
    if isinstance(value, np.ndarray):
        address = value.ctypes.data
        is_contiguous = value.flags.c_contiguous
    elif torch is not None and isinstance(value, torch.Tensor):
        if value.untyped_storage().device.type != "cpu":
            raise InvalidInput(f"a tensor must be in the host's memory, and this one is on {value.device}")
        address = value.data_ptr()
        is_contiguous = value.is_contiguous()
    else:
        raise InvalidInput(f"an argument is an array, a tensor or a number, not a {type(value).__name__}")

    if not is_contiguous:
        raise InvalidInput("an array must be contiguous and in row-major order")
    element = element_of(value.dtype)
    if element is None:
        raise Unsupported(f"warpcheck has no arrays of {value.dtype}")
    return Memory(address, value.nbytes, element, tuple(value.shape))


def result_array(element: str, shape: Sequence[int], data: bytes) -> npt.NDArray[Any]:
    if element not in _DTYPES:
        raise Unsupported(f"NumPy has no type for a result of {element}")
    return np.frombuffer(data, _DTYPES[element]).reshape(shape)
