"""Unpacks the C++ headers of one of PyPI's torch wheels into the user's cache folder.

Usage: torch_headers.py VERSION, which prints the folder that holds include/.
"""

from __future__ import annotations

import sys
import tempfile
import zipfile
from pathlib import Path

from prefixes import build_once, ensure, run

# The headers are the same for every Python, and the machine's own may have no wheel.
_PYTHON_VERSION = "3.13"


def torch_headers(version: str) -> Path:
    def unpack(folder: Path) -> None:
        pip: list[str | Path] = [ensure("installer") / "bin/python", "-m", "pip"]
        pip += ["download", "-q", "--no-deps", "--no-cache-dir", "--only-binary=:all:"]
        pip += [f"--python-version={_PYTHON_VERSION}", f"torch=={version}"]
        with tempfile.TemporaryDirectory(dir=folder) as downloads:
            run(*pip, "--dest", downloads)
            with zipfile.ZipFile(next(Path(downloads).glob("*.whl"))) as wheel:
                names = wheel.namelist()
                headers = [name for name in names if name.startswith("torch/include/")]
                wheel.extractall(folder, headers)

    return build_once("torch_headers", version, unpack) / "torch"


if __name__ == "__main__":
    print(torch_headers(sys.argv[1]))
