"""Runs unchanged Triton programs on warpcheck, through Triton's own lowering for a chip.

Each module imports only those above it.

| module | job |
|---|---|
| `_chip`, `_options` | the simulated GPU, and what the user asked for |
| `_placement` | which of torch's storages count as device memory |
| `_tensors`, `_cuda` | make torch's tensors and `torch.cuda` act as if the chip were there |
| `_compiler` | stops Triton's compiler at the LLVM dialect |
| `_arguments` | turns a launch's Python arguments into buffers, views and scalars |
| `_failures` | saves or bisects a launch that failed |
| `_launcher`, `_driver` | what Triton calls to run a kernel |
| `_child` | calls `install` in a child process |
"""

import json
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from warpcheck._findings import Unsupported
from warpcheck._kernel import Settings
from warpcheck._native import set_threads
from warpcheck.triton._chip import Chip
from warpcheck.triton._options import Options

__all__ = ["FLAGS", "install"]

# The environment variable that hands the arguments of `install` to child processes.
INHERITED = "WARPCHECK_TRITON"

# The arguments of `install`, for argparse.
FLAGS: dict[str, dict[str, Any]] = {
    "target": {"metavar": "CHIP", "help": "run Triton kernels on warpcheck as this chip, such as gfx942 or sm_90"},
    "checks": {"metavar": "KINDS", "default": "all", "help": "all, none, or kinds such as data-race,out-of-bounds"},
    "timeout": {
        "metavar": "SECONDS",
        "type": float,
        "help": "report a hang after this long in a launch, or never for 0",
    },
    "threads": {"metavar": "N", "type": int, "help": "the threads of the simulator and of torch"},
    "save": {"metavar": "DIR", "help": "write each launch that has a finding as a case folder under DIR"},
    "bisect": {"action": "store_true", "help": "name the pass of Triton's after which a finding first shows"},
}


def install(
    target: str,
    *,
    checks: str = "all",
    timeout: float | None = None,
    threads: int | None = None,
    save: str | os.PathLike[str] | None = None,
    bisect: bool = False,
) -> None:
    """From now on, this process sees one GPU, `target`, and a launch that has a finding raises `KernelFault`.

    Call it before anything asks Triton or torch for a device. A later call may change all but the target. Child
    processes inherit it.
    """
    chip = Chip.named(target)
    settings = Settings(checks=checks, timeout=timeout).native
    options = Options(settings, None if save is None else Path(save).absolute(), bisect)
    for package in ("torch", "triton"):
        if find_spec(package) is None:
            raise Unsupported(f"{package} is not installed: `pip install 'warpcheck[triton]'` adds it")

    # What this call asks for replaces what the parent did, which the imports below would otherwise install.
    os.environ.pop(INHERITED, None)
    # These are optional dependencies, and slow to import.
    import torch

    from warpcheck.triton import _driver

    _driver.install(chip, options)
    os.environ[INHERITED] = json.dumps(
        {
            "target": target,
            "checks": checks,
            "timeout": timeout,
            "threads": threads,
            "save": options.save and str(options.save),
            "bisect": bisect,
        }
    )
    if threads is not None:
        set_threads(threads)
        torch.set_num_threads(threads)
