import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import torch

import warpcheck
from warpcheck import Launch, Settings

EXAMPLES = Path(__file__).parents[2] / "examples"

SCALE = """gpu.module @m {
  gpu.func @scale(%x: memref<?xTYPE>, %out: memref<?xTYPE>, %by: TYPE) kernel {
    %i = gpu.thread_id x
    %v = memref.load %x[%i] : memref<?xTYPE>
    %w = arith.mulf %v, %by : TYPE
    memref.store %w, %out[%i] : memref<?xTYPE>
    gpu.return
  }
}"""

LONG_LOOP = """func.func @main(%n: index, %out: memref<f32>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %n step %one {
    %v = memref.load %out[] : memref<f32>
    %w = math.cos %v : f32
    memref.store %w, %out[] : memref<f32>
  }
  return
}"""


def scale(element="f32", op="mulf"):
    return warpcheck.parse(SCALE.replace("TYPE", element).replace("mulf", op), Launch(block=4))


def command(*words):
    return subprocess.run([sys.executable, "-m", "warpcheck", *words], capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("element", "make"),
    [
        ("f32", lambda values: np.array(values, np.float32)),
        ("bf16", lambda values: np.array(values, ml_dtypes.bfloat16)),
        ("bf16", lambda values: torch.tensor(values, dtype=torch.bfloat16)),
    ],
)
def test_a_run_writes_in_place(element, make):
    out = make([0, 0, 0, 0])
    assert scale(element).run(make([1, 2, 3, 4]), out, 0.5).findings == []
    assert [float(value) for value in out] == [0.5, 1, 1.5, 2]


def test_kept_plans_follow_new_sizes_and_scalars():
    kernel = scale()
    for by in range(8):
        out = np.zeros(4, np.float32)
        assert kernel.run(np.ones(4, np.float32), out, by).findings == []
        assert out.tolist() == [by] * 4
    findings = kernel.run(np.ones(3, np.float32), out, 7).findings
    assert [finding.kind for finding in findings] == ["out-of-bounds"]


def test_results_come_back_as_arrays():
    kernel = warpcheck.parse(
        "func.func @f(%x: tensor<2xi32>) -> tensor<2xi32> {%y = arith.addi %x, %x : tensor<2xi32>\n"
        "return %y : tensor<2xi32>}"
    )
    assert kernel.run(np.array([3, -4], np.int32)).results[0].tolist() == [6, -8]


def test_a_finding_prints_as_the_command_prints_it():
    path = EXAMPLES / "lit/race.mlir"
    [finding] = warpcheck.load(path, Launch(block=4)).run(np.zeros(1, np.int64)).findings
    assert finding.kind == "data-race"
    assert str(finding) in command("run", path, "--block=4").stderr


def test_profile_says_what_the_command_says():
    path = EXAMPLES / "lit/race.mlir"
    report = warpcheck.profile(warpcheck.load(path, Launch(block=4, target="gfx942")))
    assert report.summary == command("profile", path, "--block=4", "--target=gfx942").stdout


def test_bad_arguments_are_refused():
    x = np.ones(8, np.float32)
    frozen = np.ones(4, np.float32)
    frozen.flags.writeable = False
    for arguments, message in [
        ((x, x[2:], 1.0), "shares memory"),
        ((x, frozen, 1.0), "read-only"),
        ((x[::2], x.copy(), 1.0), "contiguous"),
        ((x, x.astype(np.float64), 1.0), "its type is"),
        ((x, 1.0, 1.0), "needs an array"),
        ((x, x.copy()), "takes 3 arguments"),
    ]:
        with pytest.raises(warpcheck.InvalidInput, match=message):
            scale().run(*arguments)
    with pytest.raises(warpcheck.InvalidInput, match="checks"):
        scale().run(x, x.copy(), 1.0, settings=Settings(checks="races"))


@pytest.mark.parametrize("job", [warpcheck.compare, warpcheck.fuzz])
def test_jobs_tell_kernels_apart_and_leave_their_inputs(job):
    out = np.zeros(4, np.float32)
    inputs = {0: "4xf32=random", 1: out, 2: 3.0}
    assert job(scale(), scale(), inputs).findings == []
    assert job(scale(), scale(op="addf"), inputs).findings[0].kind == "mismatch"
    assert not out.any()


def test_bisect_says_what_the_command_says():
    report = warpcheck.bisect(EXAMPLES / "row_sum.log")
    assert report.findings
    assert report.summary == command("bisect", EXAMPLES / "row_sum.log").stdout


def test_another_thread_runs_meanwhile_and_its_signal_stops_the_run():
    # A process that a shell started in the background ignores this signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    kernel = warpcheck.parse(LONG_LOOP)
    start = time.monotonic()
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        kernel.run(1 << 60, np.zeros((), np.float32), settings=Settings(timeout=60))
    assert time.monotonic() - start < 30
