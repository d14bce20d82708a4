"""Resolves every conda environment for a platform, and installs nothing.

Usage: INSTALLER/bin/python resolve.py osx-arm64, where INSTALLER is what
`prefixes.py installer` prints.
"""

from __future__ import annotations

import asyncio
import os
import sys

from prefixes import cache_root, environments, pins_of
from rattler import Gateway, GenericVirtualPackage, PackageName, Version, solve
from rattler.exceptions import SolverError
from rattler.package import BuildString

# The oldest systems that esmark is meant for.
_SYSTEMS = {
    "linux-64": {"__linux": "4.18", "__glibc": "2.28", "__unix": "0"},
    "linux-aarch64": {"__linux": "4.18", "__glibc": "2.28", "__unix": "0"},
    "osx-arm64": {"__osx": "14.0", "__unix": "0"},
}


async def _resolves(name: str, specs: list[str], platform: str) -> bool:
    try:
        records = await solve(
            ["conda-forge"],
            specs,
            gateway=Gateway(cache_dir=cache_root() / "packages/index"),
            platforms=[platform, "noarch"],
            virtual_packages=[
                GenericVirtualPackage(
                    PackageName(package), Version(version), BuildString("0")
                )
                for package, version in _SYSTEMS[platform].items()
            ],
        )
    except SolverError as error:
        print(f"{name}: {error}", flush=True)
        return False
    print(f"{name}: {len(records)} packages", flush=True)
    return True


if __name__ == "__main__":
    resolved = [
        asyncio.run(_resolves(name, specs, sys.argv[1]))
        for name in environments()
        if "target" not in pins_of(name)
        and (specs := pins_of(name, sys.argv[1]).get("conda"))
    ]
    # As in conda_install.py.
    os._exit(not all(resolved))
