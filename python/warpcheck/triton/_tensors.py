"""Makes tensors on the device "cuda" in the host's memory, and follows them through torch's functions."""

from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils import _device

from warpcheck.triton._placement import DEVICE, is_on_device, names_device, place_on_device, storage_of, tensors_in

Keywords = dict[str, Any]


def _moved(tensor: Any, to_device: bool, *args: Any, **kwargs: Any) -> Any:
    """As on a GPU, a move between the host and the device copies, and one that goes nowhere does not."""
    if is_on_device(tensor) != to_device:
        kwargs["copy"] = True
    result = tensor.to("cpu", *args, **kwargs)
    if to_device:
        place_on_device(result)
    return result


def _to(tensor: Any, *args: Any, **kwargs: Any) -> Any:
    device = kwargs.pop("device", None)
    if args and isinstance(args[0], torch.Tensor):
        return _moved(tensor, is_on_device(args[0]), args[0].dtype, *args[1:], **kwargs)
    if args and isinstance(args[0], str | int | torch.device | None):
        device = args[0]
        args = args[1:]
    if device is None:
        return _call(torch.Tensor.to, (tensor, *args), kwargs)
    if names_device(device) or torch.device(device).type == "cpu":
        return _moved(tensor, names_device(device), *args, **kwargs)
    return tensor.to(device, *args, **kwargs)


def _cuda(tensor: Any, device: Any = None, non_blocking: bool = False, **kwargs: Any) -> Any:
    return _moved(tensor, True, **kwargs)


def _as_tensor(data: Any, dtype: Any = None, device: Any = None) -> Any:
    return _to(torch.as_tensor(data, dtype=dtype), device=device)


_REPLACEMENTS: dict[Any, Callable[..., Any]] = {
    torch.Tensor.to: _to,
    torch.Tensor.cuda: _cuda,
    torch.Tensor.cpu: lambda tensor, **kwargs: _moved(tensor, False, **kwargs),
    torch.Tensor.type_as: lambda tensor, other: _to(tensor, other),
    torch.as_tensor: _as_tensor,
    torch.Tensor.device.__get__: lambda tensor: DEVICE if is_on_device(tensor) else tensor.device,
    torch.Tensor.is_cuda.__get__: is_on_device,
    torch.Tensor.is_cpu.__get__: lambda tensor: tensor.is_cpu and not is_on_device(tensor),
    torch.Tensor.get_device: lambda tensor: DEVICE.index if is_on_device(tensor) else -1,
    torch.Tensor.pin_memory: lambda tensor: tensor.clone(),
    torch.Tensor.record_stream: lambda tensor, stream: None,
    # These only parse a device's name, so they must see it as it is.
    torch.device: torch.device,
    torch._C._nn._parse_to: torch._C._nn._parse_to,
}


def _call(function: Any, args: tuple[Any, ...], kwargs: Keywords) -> Any:
    """Calls `function` on the host. A new tensor is on the device that it names, or else on that of its operands."""
    device = kwargs.get("device")
    if device is None and _device.CURRENT_DEVICE is not None and function in _device._device_constructors():
        device = _device.CURRENT_DEVICE
    to_device = device is not None and names_device(device)
    if to_device:
        kwargs = kwargs | {"device": "cpu"}
    if kwargs.get("pin_memory"):
        kwargs = kwargs | {"pin_memory": False}

    result = function(*args, **kwargs)
    if to_device:
        place_on_device(result)
    elif device is None and isinstance(result, torch.Tensor | tuple | list):
        _inherit_placement(result, list(tensors_in([args, list(kwargs.values())])))
    return result


def _inherit_placement(result: Any, operands: list[Any]) -> None:
    if not any(map(is_on_device, operands)):
        return
    # An operand that is updated in place stays where it is.
    old_storages = [storage_of(operand) for operand in operands]
    for tensor in tensors_in(result):
        if not any(storage_of(tensor) is old for old in old_storages):
            place_on_device(tensor)


class _SimulatedDevice(TorchFunctionMode):
    def __torch_function__(
        self, function: Any, types: Any, args: tuple[Any, ...] = (), kwargs: Keywords | None = None
    ) -> Any:
        replacement = _REPLACEMENTS.get(function)
        if replacement is not None:
            return replacement(*args, **(kwargs or {}))
        return _call(function, args, kwargs or {})


def _follow_backward_passes() -> None:
    """`backward` is itself a torch function, so the mode is off during it, and its gradients are made out of sight."""
    run_backward = torch.autograd._engine_run_backward
    apply_node = torch.autograd.function.BackwardCFunction.apply
    device_passes: list[bool] = []

    def run_in_mode(outputs: Any, *args: Any, **kwargs: Any) -> Any:
        device_passes.append(any(map(is_on_device, tensors_in(outputs))))
        try:
            with _SimulatedDevice():
                return run_backward(outputs, *args, **kwargs)
        finally:
            device_passes.pop()

    def apply_on_device(node: Any, *gradients: Any) -> Any:
        if any(device_passes):
            place_on_device(gradients)
        return apply_node(node, *gradients)

    torch.autograd._engine_run_backward = run_in_mode
    torch.autograd.function.BackwardCFunction.apply = apply_on_device


def install() -> None:
    _follow_backward_passes()
    _SimulatedDevice().__enter__()
