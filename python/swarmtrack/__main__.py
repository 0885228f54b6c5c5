"""The `swarmtrack` command."""

import signal
import sys

from . import _native


def main() -> None:
    # The command handles Ctrl-C itself. Python's handler would add a traceback to a clean stop.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command(["swarmtrack", *sys.argv[1:]], _native.__file__))


if __name__ == "__main__":
    main()
