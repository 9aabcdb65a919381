"""Times warpcheck beside PoCL on the kernels in this folder, and checks that both give the same results."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import pyopencl as cl
import workloads
from workloads import Launch

FOLDER = Path(__file__).parent
REPEATS = 4


def time_pocl(source: Path, launch: Launch) -> tuple[float, list[Any]]:
    """The least time in ms, and the outputs."""
    platform = next(each for each in cl.get_platforms() if each.name == "Portable Computing Language")
    context = cl.Context(platform.get_devices(cl.device_type.CPU))
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    kernel = cl.Kernel(cl.Program(context, source.read_text()).build(), source.stem)
    args = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=arg) if arg.ndim else arg for arg in launch.args]
    threads = np.multiply(launch.grid, launch.block).tolist()
    times = []
    # The first run also compiles.
    for _ in range(1 + REPEATS):
        for position in launch.outputs:
            cl.enqueue_copy(queue, args[position], launch.args[position])
        event = kernel(queue, threads, launch.block, *args)
        event.wait()
        times.append((event.profile.end - event.profile.start) / 1e6)
    outputs = [np.empty_like(launch.args[position]) for position in launch.outputs]
    for position, output in zip(launch.outputs, outputs, strict=True):
        cl.enqueue_copy(queue, output, args[position])
    return min(times[1:]), outputs


def launch_flags(launch: Launch, scratch: Path) -> list[str]:
    flags = ["--grid", ",".join(map(str, launch.grid)), "--block", ",".join(map(str, launch.block))]
    for position, arg in enumerate(launch.args):
        np.save(scratch / f"in{position}.npy", arg)
        flags += ["--input", f"{position}=@{scratch}/in{position}.npy"]
    for position in launch.outputs:
        flags += ["--output", f"{position}=@{scratch}/out{position}.npy"]
    return flags


def time_warpcheck(command: list[str], checks: str) -> float:
    times = []
    for _ in range(REPEATS):
        report = subprocess.run([*command, "--checks", checks, "--report", "-"], capture_output=True, check=False)
        if report.returncode != 0:
            sys.exit(report.stderr.decode())
        times.append(float(json.loads(report.stdout)["runs"][0]["kernel_ms"]))
    return min(times)


def check_outputs(launch: Launch, expected_outputs: list[Any], scratch: Path) -> None:
    for position, expected in zip(launch.outputs, expected_outputs, strict=True):
        actual = np.load(scratch / f"out{position}.npy").ravel().view(expected.dtype)
        arrange = np.sort if launch.any_order else np.asarray
        np.testing.assert_allclose(arrange(actual), arrange(expected.ravel()), launch.tolerance, launch.tolerance)


def measure(source: Path, warpcheck: str, clang: str) -> tuple[float, float, float]:
    """The time in ms of PoCL, of warpcheck with no checks, and of warpcheck with all of them."""
    launch = getattr(workloads, source.stem)(np.random.default_rng(0))
    pocl_ms, expected_outputs = time_pocl(source, launch)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        module = str(scratch / "kernel.ll")
        target = ["--target=nvptx64-nvidia-nvcl", "-march=sm_80", "--cuda-feature=+ptx80", "-nogpulib"]
        subprocess.run([clang, *target, "-O3", "-S", "-emit-llvm", source, "-o", module], check=True)
        command = [warpcheck, "run", module, *launch_flags(launch, scratch)]
        unchecked_ms = time_warpcheck(command, "none")
        check_outputs(launch, expected_outputs, scratch)
        checked_ms = time_warpcheck(command, "all")
        check_outputs(launch, expected_outputs, scratch)
    return pocl_ms, unchecked_ms, checked_ms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the kernels to time; all of them by default")
    parser.add_argument("--warpcheck", default="target/release/warpcheck")
    parser.add_argument("--clang", default="clang")
    options = parser.parse_args()
    sources = [FOLDER / f"{name}.cl" for name in options.names] or sorted(FOLDER.glob("*.cl"))

    print(f"{'kernel':20}{'ms':>10}{'times PoCL':>14}{'cost of checks':>18}")
    speedups = []
    costs = []
    for source in sources:
        pocl_ms, unchecked_ms, checked_ms = measure(source, options.warpcheck, options.clang)
        speedups.append(pocl_ms / unchecked_ms)
        costs.append(checked_ms / unchecked_ms)
        print(f"{source.stem:20}{unchecked_ms:10.1f}{speedups[-1]:14.2f}{costs[-1]:18.2f}", flush=True)
    print(f"{'geometric mean':30}{geometric_mean(speedups):14.2f}{geometric_mean(costs):18.2f}")
    print(f"{'worst':30}{min(speedups):14.2f}{max(costs):18.2f}")


if __name__ == "__main__":
    main()
