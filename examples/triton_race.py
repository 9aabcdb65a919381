"""Sums a vector in blocks, and adds each block's sum to the total without an atomic.

python -m warpcheck.triton --target sm_90 examples/triton_race.py
"""

import torch
import triton
import triton.language as tl


@triton.jit
def total(x, out, BLOCK: tl.constexpr):
    block = tl.load(x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK))
    tl.store(out, tl.load(out) + tl.sum(block))  # It should be tl.atomic_add(out, tl.sum(block)).


x = torch.ones(1024, device="cuda")
out = torch.zeros(1, device="cuda")
total[(4,)](x, out, BLOCK=256)
print(out)
