"""Runs an unedited script with its Triton kernels on warpcheck."""

import argparse
import runpy
import sys
from pathlib import Path

from warpcheck import Error
from warpcheck.triton import FLAGS, install


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m warpcheck.triton", description=__doc__)
    for name, settings in FLAGS.items():
        parser.add_argument(f"--{name}", required=name == "target", **settings)
    parser.add_argument("script", type=Path)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="for the script")
    given = parser.parse_args()
    if not given.script.is_file():
        parser.error(f"there is no file {given.script}")
    try:
        install(**{name: getattr(given, name) for name in FLAGS})
    except Error as error:
        parser.error(str(error))
    sys.argv = [str(given.script), *given.arguments]
    sys.path[0] = str(given.script.resolve().parent)
    runpy.run_path(str(given.script), run_name="__main__")


if __name__ == "__main__":
    main()
