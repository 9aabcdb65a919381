"""The `warpcheck` command."""

import signal
import sys

from warpcheck import _native


def main() -> int:
    # The command installs its own handler.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["warpcheck", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
