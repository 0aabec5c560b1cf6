"""The `stabilab` command."""

import os
import signal
import sys

from . import _native


def main() -> None:
    # Python's own handler would not run until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Job scripts call the program again, and the running executable is only the interpreter.
    os.environ["STABILAB_PROGRAM"] = _script()
    sys.exit(_native.main(["stabilab", *sys.argv[1:]]))


def _script() -> str:
    if not sys.argv[0].endswith("__main__.py"):
        return os.path.abspath(sys.argv[0])
    import sysconfig

    return os.path.join(sysconfig.get_path("scripts"), "stabilab")


if __name__ == "__main__":
    main()
