"""Stops Triton's compiler at the LLVM dialect, which warpcheck runs. The later stages are built when asked for."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from triton._C.libtriton import ir, llvm
from triton.compiler import compiler

# The stage that takes the place of the binary.
_STAGE = "mlir"
# Part of each key in Triton's cache, so that a process with a real GPU never finds these kernels.
_CACHE_TAG = "warpcheck-1"

_stops_before_llvm = ContextVar("stops_before_llvm", default=False)


class _ReachedLlvm(Exception):
    """Leaves `make_llir` once it has lowered its module in place."""


def _stop_before_llvm() -> None:
    to_module = llvm.to_module

    def to_module_unless_stopped(*args: Any) -> Any:
        if _stops_before_llvm.get():
            raise _ReachedLlvm
        return to_module(*args)

    llvm.to_module = to_module_unless_stopped


def _lower(make_llir: Callable[..., Any], module: Any, metadata: dict[str, Any]) -> bytes:
    """Gives the IR to run, and fills in what the stages that are left out would have."""
    metadata["name"] = module.get_entry_func_name()
    # The programs of a cluster share their workgroup memory, which warpcheck runs only in TTGIR.
    ttgir = str(module) if metadata["num_ctas"] > 1 else None
    token = _stops_before_llvm.set(True)
    try:
        make_llir(module, metadata)
    except _ReachedLlvm:
        pass
    finally:
        _stops_before_llvm.reset(token)

    metadata["num_warps"] = module.get_int_attr("ttg.total-num-warps") or metadata["num_warps"]
    metadata["shared"] = module.get_int_attr("ttg.shared")
    metadata["tmem_size"] = module.get_int_attr("ttg.tensor_memory_size")
    for kind in ("global", "profile"):
        metadata[f"{kind}_scratch_size"] = module.get_int_attr(f"ttg.{kind}_scratch_memory_size") or 0
        metadata[f"{kind}_scratch_align"] = module.get_int_attr(f"ttg.{kind}_scratch_memory_alignment") or 1
    return (ttgir or str(module)).encode()


def _remove_from_llir(stages: dict[str, Any]) -> dict[str, Any]:
    names = list(stages)
    return {name: stages.pop(name) for name in names[names.index("llir") :]}


def stopping_backend(vendor: Any) -> Any:
    """A subclass of the vendor's compiler."""

    class Backend(vendor):
        def __init__(self, target: Any) -> None:
            super().__init__(target)
            self.binary_ext = _STAGE

        def hash(self) -> str:
            return f"{_CACHE_TAG}-{self.target}"

        def add_stages(self, stages: dict[str, Any], *args: Any) -> None:
            super().add_stages(stages, *args)
            make_llir = _remove_from_llir(stages)["llir"]
            stages[_STAGE] = lambda module, metadata: _lower(make_llir, module, metadata)

    return Backend


def options_of(metadata: Any) -> dict[str, Any]:
    """What compiles a kernel again. Its metadata has been through JSON, which made lists of the tuples."""
    return {name: tuple(value) if isinstance(value, list) else value for name, value in metadata._asdict().items()}


class _Assembly(compiler.AsmDict):
    """`kernel.asm`, which builds `llir`, the assembly and the binary on first use."""

    def __init__(self, kernel: Any) -> None:
        super().__init__(kernel.asm)
        self.metadata = kernel.metadata
        self.files = kernel.metadata_group

    def __missing__(self, key: str) -> Any:
        backend = compiler.make_backend(self.metadata.target)
        metadata = options_of(self.metadata)
        stages: dict[str, Any] = {}
        super(type(backend), backend).add_stages(stages, backend.parse_options(metadata), compiler.Language.TRITON)
        later = _remove_from_llir(stages)
        if key not in later:
            return super().__missing__(key)

        context = ir.context()
        ir.load_dialects(context)
        backend.load_dialects(context)
        ttgir = next(path for name, path in self.files.items() if name.endswith(".ttgir"))
        code = compiler.parse(ttgir, "ttgir", context)
        for name, build in later.items():
            if name not in self:
                self[name] = build(code, metadata)
            code = self[name]
            if name == key:
                break
        return code


def install() -> None:
    _stop_before_llvm()
    initialise = compiler.CompiledKernel.__init__

    def initialise_with_lazy_stages(kernel: Any, *args: Any) -> None:
        initialise(kernel, *args)
        if _STAGE in kernel.asm:
            kernel.asm = _Assembly(kernel)

    compiler.CompiledKernel.__init__ = initialise_with_lazy_stages
