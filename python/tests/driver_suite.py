"""Tests as one would write them for a GPU. `test_plugin.py` runs them for each vendor."""

import subprocess
import sys

import numpy as np
import pytest
import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

import warpcheck.triton
from warpcheck import KernelFault, Unsupported


@triton.jit
def double(x, out, N: tl.constexpr):
    i = tl.program_id(0) * N + tl.arange(0, N)
    tl.store(out + i, 2 * tl.load(x + i))


@triton.jit
def gather_rows(table, out, N: tl.constexpr):
    row = tl.load(table + tl.program_id(0)).to(tl.pointer_type(tl.float32))
    i = tl.arange(0, N)
    tl.store(out + tl.program_id(0) * N + i, tl.load(row + i))


def ramp(count):
    return torch.arange(count, dtype=torch.float32, device="cuda")


@pytest.fixture
def install(request):
    target = request.config.getoption("warpcheck_target")
    yield lambda **options: warpcheck.triton.install(target, **options)
    warpcheck.triton.install(target)


def test_tensors_know_their_device_and_moves_copy():
    host = torch.zeros(4)
    device = host.cuda()
    device += 1
    assert not host.any()
    assert device.to("cuda") is device
    assert (device * 2).is_cuda
    assert torch.empty(1, device=device.device).device == torch.device("cuda", 0)
    assert device.cpu().device.type == "cpu"
    assert not host.copy_(device).is_cuda
    assert torch.nn.Linear(2, 2).to("cuda").weight.is_cuda
    assert torch.rand(1, device="cuda", generator=torch.Generator("cuda")).is_cuda
    with torch.device("cuda"):
        assert torch.zeros(1).is_cuda


def test_views_of_one_tensor():
    x = ramp(1024)
    double[(1,)](x[512:], x[256:], 256)
    assert x[255:258].tolist() == [255, 1024, 1026]


@pytest.mark.parametrize("make", [lambda: ramp(1024), lambda: np.ones(1024, np.float32)])
def test_a_race_between_aliases(make):
    x = make()
    with pytest.raises(KernelFault) as fault:
        double[(2,)](torch.as_tensor(x[:512]), torch.as_tensor(x[256:]), 256)
    assert fault.value.findings[0].kind == "data-race"
    assert "driver_suite.py" in fault.value.findings[0].locations[0].origin


def test_a_tensor_of_pointers():
    rows = [ramp(256) + 1, ramp(512)[256:]]
    out = torch.zeros(2, 256, device="cuda")
    gather_rows[(2,)](torch.tensor([row.data_ptr() for row in rows], device="cuda"), out, 256)
    assert torch.equal(out, torch.stack(rows))
    with pytest.raises(KernelFault, match="out-of-bounds"):
        gather_rows[(1,)](torch.tensor([rows[0][8:].data_ptr()], device="cuda"), out, 256)


def test_a_descriptor_of_a_strided_view():
    @triton.jit
    def copy_tile(source, target):
        target.store([0, 0], source.load([0, 0]))

    x = ramp(32 * 64).reshape(32, 64)[8:20, 16:48]
    out = torch.ones(16, 32, device="cuda")
    copy_tile[(1,)](TensorDescriptor.from_tensor(x, [16, 32]), TensorDescriptor.from_tensor(out, [16, 32]))
    assert torch.equal(out[:12], x)
    assert not out[12:].any()


def test_autotuning_checks_each_config():
    def tuned(*sizes):
        return triton.autotune([triton.Config({"N": size}) for size in sizes], key=[])(double)

    x = ramp(512)
    out = torch.zeros_like(x)
    tuned(256, 512)[lambda config: (512 // config["N"],)](x, out)
    assert torch.equal(out, 2 * x)
    with pytest.raises(KernelFault, match="out-of-bounds"):
        tuned(512, 1024)[(1,)](x, out)


def test_a_backward_pass():
    class Double(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            return 2 * x

        @staticmethod
        def backward(context, gradient):
            assert gradient.is_cuda
            out = torch.empty(256, device="cuda")
            double[(1,)](gradient.contiguous(), out, 256)
            return out

    x = ramp(256).requires_grad_()
    Double.apply(x).sum().backward()
    assert x.grad.is_cuda
    assert x.grad.tolist() == [2] * 256


@triton.jit(noinline=True)
def plus_one(x):
    return x + 1


@triton.jit
def number_programs(out):
    tl.store(out + tl.program_id(0), plus_one(tl.program_id(0)))


def test_a_function_that_is_not_inlined():
    out = torch.zeros(3, device="cuda", dtype=torch.int32)
    number_programs[(3,)](out)
    assert out.tolist() == [1, 2, 3]


@triton.jit
def add_under_lock(totals, lock):
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    pointers = totals + tl.arange(0, 32)
    tl.store(pointers, tl.load(pointers) + 1)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


def test_a_lock_that_many_programs_take_in_turn():
    totals = torch.zeros(32, device="cuda")
    add_under_lock[(2000,)](totals, torch.zeros(1, device="cuda", dtype=torch.int32), num_warps=1)
    assert totals.tolist() == [2000] * 32


def test_assembly_is_built_on_demand():
    kernel = double[(1,)](ramp(256), ramp(256), 256)
    assert "double" in kernel.asm["amdgcn" if torch.version.hip else "ptx"]
    assert not any(name.endswith(("cubin", "hsaco")) for name in kernel.metadata_group)


def test_a_child_process_has_the_device():
    script = "import torch; print(torch.ones(1, device='cuda').is_cuda, torch.cuda.get_device_name())"
    child = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert child.stdout == f"True {torch.cuda.get_device_name()}\n"


def test_autocast_is_refused():
    with pytest.raises(Unsupported, match="autocast"), torch.autocast("cuda"):
        pass


def test_a_saved_launch_replays_with_its_views_and_pointers(install, tmp_path):
    install(save=tmp_path)
    x = ramp(1024)
    table = torch.tensor([x.data_ptr()] * 2, device="cuda")
    with pytest.raises(KernelFault, match="warpcheck run") as fault:
        gather_rows[(2,)](table, x[128:], 256)
    [case] = tmp_path.iterdir()
    replay = subprocess.run(
        [sys.executable, "-m", "warpcheck", "run", case], capture_output=True, text=True, check=False
    )
    assert replay.returncode == 1
    assert fault.value.findings[0].message in replay.stderr


def test_a_failing_launch_is_bisected(install):
    install(bisect=True)
    with pytest.raises(KernelFault) as fault:
        double[(2,)](ramp(256), ramp(512), 256)
    assert "first dump" in fault.value.notes[0]
