"""Lets `pip install` of a checkout or a git URL build //python:wheel. See PEP 517."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from pathlib import Path


def build_wheel(
    wheel_directory: str,
    config_settings: object = None,
    metadata_directory: str | None = None,
) -> str:
    """Builds the wheel in `wheel_directory`, and returns its name."""
    # pip uses PYTHONPATH to hide all installed packages, but the toolchain needs its
    # own packages.
    environment = {
        name: os.environ[name] for name in os.environ if name != "PYTHONPATH"
    }
    # pip's clone is temporary, so nothing would use Bazel's outputs again.
    with tempfile.TemporaryDirectory() as outputs:
        bazel = ["./bazelw", f"--output_base={outputs}"]
        try:
            build = [*bazel, "build", "--symlink_prefix=/", "//python:wheel"]
            subprocess.run(build, env=environment, check=True)
            (wheel,) = Path(outputs).glob("execroot/*/bazel-out/*/bin/python/*.whl")
            shutil.copyfile(wheel, Path(wheel_directory, wheel.name))
        finally:
            clean = [*bazel, "clean", "--symlink_prefix=/", "--expunge"]
            subprocess.run(clean, env=environment, check=False)
    return wheel.name
