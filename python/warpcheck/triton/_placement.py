"""Which of torch's storages count as device memory. All of them are in the host's."""

from collections.abc import Iterator
from typing import Any
from weakref import WeakSet

import torch

DEVICE = torch.device("cuda", 0)

# torch keeps one Python object for each storage, for as long as any tensor uses it.
device_storages: WeakSet[Any] = WeakSet()


def storage_of(tensor: Any) -> Any:
    """`None` for a tensor that has none, such as a sparse one."""
    try:
        return tensor.untyped_storage()
    except NotImplementedError:
        return None


def is_on_device(tensor: Any) -> bool:
    storage = storage_of(tensor)
    return storage is not None and storage in device_storages


def tensors_in(value: Any) -> Iterator[Any]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, tuple | list):
        for item in value:
            yield from tensors_in(item)


def place_on_device(value: Any) -> None:
    for tensor in tensors_in(value):
        storage = storage_of(tensor)
        if storage is not None:
            device_storages.add(storage)


def names_device(device: Any) -> bool:
    """Whether a `device` argument of torch's is the GPU."""
    return isinstance(device, int) or torch.device(device).type == "cuda"
