"""Runs a suite's Triton kernels on warpcheck. It does nothing without `--warpcheck-target`."""

import os

import pytest

import warpcheck.triton


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("warpcheck")
    for name, settings in warpcheck.triton.FLAGS.items():
        group.addoption(f"--warpcheck-{name}", **settings)


# Conftests may ask for the device as they are imported.
@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    given = {name: getattr(early_config.known_args_namespace, f"warpcheck_{name}") for name in warpcheck.triton.FLAGS}
    if given["target"] is None:
        return
    workers = os.environ.get("PYTEST_XDIST_WORKER_COUNT")
    if given["threads"] is None and workers is not None:
        given["threads"] = max(1, len(os.sched_getaffinity(0)) // int(workers))
    try:
        warpcheck.triton.install(**given)
    except warpcheck.Error as error:
        raise pytest.UsageError(f"warpcheck: {error}") from error


def pytest_report_header(config: pytest.Config) -> str | None:
    target = config.getoption("warpcheck_target")
    return f"warpcheck: simulating {target}" if target else None
