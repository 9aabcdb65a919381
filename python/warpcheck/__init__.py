"""Runs GPU kernels without their GPU, and finds their races and wrong numbers.

`load` or `parse` gives a `Kernel`. `warpcheck.triton` runs Triton programs unchanged.
"""

from warpcheck._findings import Error, Finding, InvalidInput, KernelFault, Location, Unsupported
from warpcheck._jobs import Report, bisect, compare, fuzz, profile
from warpcheck._kernel import Execution, Kernel, Launch, Settings, load, parse
from warpcheck._native import set_threads

__all__ = [
    "Error",
    "Execution",
    "Finding",
    "InvalidInput",
    "Kernel",
    "KernelFault",
    "Launch",
    "Location",
    "Report",
    "Settings",
    "Unsupported",
    "bisect",
    "compare",
    "fuzz",
    "load",
    "parse",
    "profile",
    "set_threads",
]
