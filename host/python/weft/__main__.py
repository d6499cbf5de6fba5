"""The `weft` command, which the package carries."""

import os
import signal
import sys

from ._command import COMMAND


def main() -> None:
    # Python ignores these two signals, and the command would inherit that setting.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(COMMAND, ["weft", *sys.argv[1:]])


if __name__ == "__main__":
    main()
