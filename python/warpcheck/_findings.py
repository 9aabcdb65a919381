"""Faults in a kernel, and reasons that it cannot run."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Location:
    """A place in the IR. `origin` is the place in the user's source, as `file:line:column`, if the IR says."""

    file: str
    line: int
    column: int
    label: str
    origin: str | None


@dataclass(frozen=True)
class Finding:
    """A fault in a kernel. It prints as the command prints it."""

    kind: str
    message: str
    kernel: str
    locations: tuple[Location, ...]
    count: int
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


class Error(RuntimeError):
    """The base of warpcheck's exceptions."""


class InvalidInput(Error):
    """The IR, the launch or an argument is wrong."""


class Unsupported(Error):
    """The input is valid, and warpcheck cannot run it."""


class KernelFault(Error):
    """A launch had findings."""

    def __init__(self, findings: Sequence[Finding], notes: Sequence[str] = ()) -> None:
        super().__init__(findings, notes)
        self.findings = findings
        self.notes = notes

    def __str__(self) -> str:
        return "\n\n".join([*map(str, self.findings), *self.notes])


def read_findings(native: Iterable[tuple[str, str]]) -> list[Finding]:
    findings = []
    for encoded, text in native:
        fields = json.loads(encoded)
        locations = tuple(
            Location(place["file"], place["line"], place["column"], place.get("label", ""), place.get("origin"))
            for place in fields["locations"]
        )
        findings.append(Finding(fields["kind"], fields["message"], fields["kernel"], locations, fields["count"], text))
    return findings
