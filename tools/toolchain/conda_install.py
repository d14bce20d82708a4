"""Installs conda-forge packages.

Usage: conda_install.py PLATFORM PREFIX CACHE [--no-deps] SPEC...

With --no-deps, each SPEC must name one build.
"""

from __future__ import annotations

import asyncio
import os
import sys
from pathlib import Path

from rattler import Gateway, Platform, VirtualPackage, install, solve


async def _install(platform: str, prefix: Path, cache: Path, specs: list[str]) -> None:
    gateway = Gateway(cache_dir=cache / "index")
    platforms = [platform, "noarch"]
    if specs[0] == "--no-deps":
        found = await gateway.query(
            ["conda-forge"], platforms, specs[1:], recursive=False
        )
        records = [record for subdirectory in found for record in subdirectory]
        if len(records) != len(specs[1:]):
            sys.exit(f"{len(records)} packages match {specs[1:]}")
    else:
        records = await solve(
            ["conda-forge"],
            specs,
            gateway=gateway,
            platforms=platforms,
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
