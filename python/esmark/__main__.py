"""The `esmark` command."""

import os
import sys

from esmark._library import NATIVE_FOLDER


def main() -> None:
    """Executes the native program, and has it use this Python's packages."""
    os.environ.setdefault("ESMARK_PYTHON", sys.executable)
    program = str(NATIVE_FOLDER / "bin/esmark")
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
