"""Installs conda-forge packages.

Usage: conda_install.py PLATFORM PREFIX CACHE SPEC...
"""

from __future__ import annotations

import asyncio
import os
import sys
from pathlib import Path

from rattler import Gateway, Platform, VirtualPackage, install, solve


async def _install(platform: str, prefix: Path, cache: Path, specs: list[str]) -> None:
    records = await solve(
        ["conda-forge"],
        specs,
        gateway=Gateway(cache_dir=cache / "index"),
        platforms=[platform, "noarch"],
        virtual_packages=VirtualPackage.detect(),
    )
    await install(
        records,
        prefix,
        cache_dir=cache,
        platform=Platform(platform),
        show_progress=sys.stderr.isatty(),
    )


if __name__ == "__main__":
    platform, prefix, cache, *specs = sys.argv[1:]
    asyncio.run(_install(platform, Path(prefix), Path(cache), specs))
    # Skips interpreter shutdown, which can race with rattler's own threads.
    os._exit(0)
