"""Gives a child process its parent's simulated GPU. `warpcheck.pth` calls this as Python starts."""

import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from warpcheck.triton import INHERITED, install


class _InstallAfterImport:
    """Waits for torch or Triton, since most children use neither, and they are slow to import."""

    def find_spec(self, name: str, path: Any = None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name in ("torch", "triton") else None
        if spec is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_install(module: ModuleType) -> None:
            sys.meta_path.remove(self)
            execute(module)
            if INHERITED in os.environ:
                install(**json.loads(os.environ[INHERITED]))

        spec.loader.exec_module = execute_and_install
        return spec  # type: ignore[no-any-return]


def install_on_import() -> None:
    sys.meta_path.insert(0, _InstallAfterImport())
