"""Installs the environments of pins.json into the user's cache folder.

Usage: prefixes.py NAME, which prints the folder of that environment.
"""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

_HERE = Path(__file__).resolve().parent

# conda's names for the platforms that have pins.
_PLATFORMS = {
    ("Linux", "x86_64"): "linux-64",
    ("Linux", "aarch64"): "linux-aarch64",
    ("Darwin", "arm64"): "osx-arm64",
}
_SYSTEM = os.uname().sysname, os.uname().machine
if _SYSTEM not in _PLATFORMS:
    sys.exit(
        "esmark builds on x86-64 or Arm Linux and on Apple silicon, "
        f"not on {' '.join(_SYSTEM)}"
    )
PLATFORM = _PLATFORMS[_SYSTEM]


def environments() -> dict[str, dict[str, list[str]]]:
    pins: dict[str, dict[str, list[str]]] = json.loads(
        (_HERE / "pins.json").read_text()
    )
    return pins


def pins_of(name: str, platform: str = PLATFORM) -> dict[str, list[str]]:
    """Returns an environment's pins, with those of `platform` among conda's.

    An environment with a `target` holds that platform's packages on every machine.
    """
    pins = environments()[name]
    chosen = {"conda": pins.get(platform, []) + pins.get("conda", [])}
    chosen |= {
        key: value
        for key, value in pins.items()
        if key.startswith(("pip", "target", "conda_"))
    }
    return {key: value for key, value in chosen.items() if value}


def cache_root() -> Path:
    """Returns the one folder that holds everything the set-up downloads."""
    if chosen := os.environ.get("ESMARK_CACHE"):
        return Path(chosen).resolve()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "esmark"


def run(*command: str | Path, cwd: Path | None = None) -> None:
    """Runs a set-up step. Standard output is left to what the user asked for."""
    subprocess.run(command, cwd=cwd, stdout=sys.stderr, check=True)


def build_once(name: str, recipe: str, build: Callable[[Path], None]) -> Path:
    """Returns the folder that `build` fills, calling it if `recipe` is new.

    Conda prefixes cannot move, so a folder is built in place and a stamp tells a
    finished one from an interrupted one.
    """
    digest = hashlib.sha256(recipe.encode()).hexdigest()[:12]
    folder = cache_root() / f"{name}-{digest}"
    stamp = folder / ".complete"
    if stamp.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists():
            print(f"esmark: setting up {folder} (once)", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            stamp.touch()
    return folder


def ensure(name: str) -> Path:
    """Returns the prefix of the environment `name`, installing it if needed."""
    pins = pins_of(name)

    def conda_install(prefix: Path, *arguments: str) -> None:
        installer = ensure("installer") / "bin/python"
        target = pins.get("target", [PLATFORM])[0]
        script = _HERE / "conda_install.py"
        run(installer, script, target, prefix, cache_root() / "packages", *arguments)

    def install(prefix: Path) -> None:
        if "conda" in pins:
            conda_install(prefix, *pins["conda"])
        elif "conda_without_dependencies" in pins:
            conda_install(prefix, "--no-deps", *pins["conda_without_dependencies"])
        else:
            run(sys.executable, "-m", "venv", prefix)
        pip: list[str | Path] = [prefix / "bin/python", "-m", "pip", "install", "-q"]
        if "pip" in pins:
            run(*pip, *pins["pip"])
        # OpenVINO would bring in a telemetry package that it does not need.
        if "pip_without_dependencies" in pins:
            run(*pip, "--no-deps", *pins["pip_without_dependencies"])

    return build_once(name, json.dumps(pins), install)


if __name__ == "__main__":
    print(ensure(sys.argv[1]))
