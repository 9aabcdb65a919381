"""The jobs that run a kernel many times. Each is the command of its name."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from warpcheck import _native
from warpcheck._arrays import Argument, describe
from warpcheck._findings import Finding, read_findings
from warpcheck._kernel import DEFAULT_LAUNCH, DEFAULT_SETTINGS, Kernel, Launch, Settings

Path: TypeAlias = str | os.PathLike[str]
# By position: an array, a tensor, a number, or text as `--input` takes it. A job never writes them.
Inputs: TypeAlias = Mapping[int, object] | None


@dataclass(frozen=True)
class Report:
    """What a job came to. `fields` is the JSON that `--report` writes."""

    findings: list[Finding]
    summary: str
    fields: dict[str, Any] = field(repr=False)

    def __str__(self) -> str:
        return "\n\n".join([self.summary.rstrip(), *map(str, self.findings)])


@dataclass(frozen=True)
class Job:
    """What the native module takes for any job."""

    inputs: dict[int, Argument]
    settings: _native.Settings
    atol: float | None = None
    rtol: float | None = None
    save: Path | None = None


def _described(inputs: Inputs) -> dict[int, Argument]:
    return {number: describe(value) for number, value in (inputs or {}).items()}


def read_report(outcome: tuple[list[tuple[str, str]], str, str]) -> Report:
    findings, summary, fields = outcome
    return Report(read_findings(findings), summary, json.loads(fields))


def compare(
    reference: Kernel,
    candidate: Kernel,
    inputs: Inputs = None,
    *,
    atol: float | None = None,
    rtol: float | None = None,
    save: Path | None = None,
    settings: Settings = DEFAULT_SETTINGS,
) -> Report:
    """Finds whether two kernels compute the same. The inputs that are left out are random."""
    job = Job(_described(inputs), settings.native, atol, rtol, save)
    return read_report(_native.compare(reference.native, candidate.native, job))


def fuzz(
    reference: Kernel,
    candidate: Kernel,
    inputs: Inputs = None,
    *,
    cases: int = 256,
    atol: float | None = None,
    rtol: float | None = None,
    save: Path | None = None,
    settings: Settings = DEFAULT_SETTINGS,
) -> Report:
    """Searches for a small input on which two kernels differ. The `inputs` do not vary."""
    job = Job(_described(inputs), settings.native, atol, rtol, save)
    return read_report(_native.fuzz(reference.native, candidate.native, cases, job))


def bisect(
    log: Path,
    launch: Launch = DEFAULT_LAUNCH,
    inputs: Inputs = None,
    *,
    atol: float | None = None,
    rtol: float | None = None,
    save: Path | None = None,
    settings: Settings = DEFAULT_SETTINGS,
) -> Report:
    """Names the first dump of a pass log that is wrong."""
    job = Job(_described(inputs), settings.native, atol, rtol, save)
    return read_report(_native.bisect(log, launch.to_json(), job))


def profile(kernel: Kernel, inputs: Inputs = None, *, settings: Settings = DEFAULT_SETTINGS) -> Report:
    """Counts a kernel's memory traffic and bank conflicts on its chip."""
    return read_report(_native.profile(kernel.native, Job(_described(inputs), settings.native)))
