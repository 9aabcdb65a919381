"""Runs each .mlir file in this folder as a test: `lit examples/lit`.

To spread them over three machines, run `lit --num-shards 3 --run-shard N examples/lit` on machine N.
"""

import tempfile
from pathlib import Path

from lit.formats import ShTest  # type: ignore[import-untyped]

config = globals()["config"]  # lit provides it.
config.name = "kernels"
config.suffixes = [".mlir"]
config.test_format = ShTest()
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(Path(tempfile.gettempdir()) / "warpcheck-lit")
