"""Packs the Python module and the slim archive's contents into a wheel."""

from __future__ import annotations

import argparse
import base64
import hashlib
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

_SYSTEM_CXX_LIBRARY = "libstdc++.so.6"


def _private_name(library: str) -> str:
    return library.replace(".so", "-esmark.so", 1)


def _isolate(native: Path, patchelf: str) -> None:
    """Renames the bundled libraries, so that they cannot clash with other packages'.

    A process can use only one C++ runtime. In Python, NumPy has already loaded the
    system's libstdc++, so that is searched first, and our newer copy only supplies the
    symbols that it lacks. Our copy keeps its soname, so that in the `esmark` program
    LibTorch uses it too.
    """

    def patch(file: Path, *flags: str) -> str:
        return subprocess.check_output([patchelf, *flags, file], text=True)

    lib = native / "lib"
    (lib / "libgcc_s.so.1").unlink()  # A process must have only one unwinder.
    entries = [native / "bin/esmark", lib / "libesmark.so"]
    bundled = {path.name for path in lib.glob("*.so.*")}
    for name in bundled:
        if name != _SYSTEM_CXX_LIBRARY:
            patch(lib / name, "--set-soname", _private_name(name))
        (lib / name).rename(lib / _private_name(name))
    for file in [*entries, *lib.glob("*.so.*"), *lib.glob("esmark/*.so")]:
        flags: list[str] = []
        for name in sorted(bundled.intersection(patch(file, "--print-needed").split())):
            flags += ["--replace-needed", name, _private_name(name)]
        if flags:
            patch(file, *flags)
        up = {"bin": "/../lib", "lib": "", "esmark": "/.."}[file.parent.name]
        patch(file, "--force-rpath", "--set-rpath", "$ORIGIN" + up)
    patch(lib / "libesmark.so", "--add-needed", _SYSTEM_CXX_LIBRARY)


def _torch_requirement(native: Path) -> str:
    """Returns a pip requirement for the torch releases that have a LibTorch module."""
    modules = native.glob("lib/esmark/*.so")
    minors = sorted(int(module.name.split(".")[1]) for module in modules)
    gaps = [
        f"!=2.{minor}.*"
        for minor in range(minors[0], minors[-1])
        if minor not in minors
    ]
    return "torch" + ",".join([f">=2.{minors[0]}", f"<2.{minors[-1] + 1}", *gaps])


def _write_metadata(info: Path, version: str, tag: str, torch: str) -> None:
    files = {
        "METADATA": [
            "Metadata-Version: 2.1",
            "Name: esmark",
            f"Version: {version}",
            "Summary: A checked engine and a benchmark for ESM protein language models",
            "Requires-Python: >=3.10",
            "Requires-Dist: numpy>=1.21",
            "Provides-Extra: torch",
            f'Requires-Dist: {torch}; extra == "torch"',
        ],
        "WHEEL": [
            "Wheel-Version: 1.0",
            "Generator: esmark",
            "Root-Is-Purelib: false",
            f"Tag: {tag}",
        ],
        "entry_points.txt": ["[console_scripts]", "esmark = esmark.__main__:main"],
    }
    for name, lines in files.items():
        (info / name).write_text("\n".join(lines) + "\n", "utf-8")


def _zip(top: Path, record: str, wheel: Path) -> None:
    with zipfile.ZipFile(wheel, "w") as archive:

        def add(name: str, data: bytes) -> None:
            entry = zipfile.ZipInfo(name)  # It has no timestamp.
            entry.external_attr = (
                0o100755 if name.endswith("bin/esmark") else 0o100644
            ) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)

        lines = []
        for file in sorted(path for path in top.rglob("*") if path.is_file()):
            name, data = file.relative_to(top).as_posix(), file.read_bytes()
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest())
            lines.append(f"{name},sha256={digest.decode().rstrip('=')},{len(data)}\n")
            add(name, data)
        add(record, "".join([*lines, f"{record},,\n"]).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("--archive", type=Path, required=True)
    parser.add_argument("--library", type=Path, required=True)
    parser.add_argument("--sources", type=Path, nargs="+", required=True)
    parser.add_argument("--strip", type=Path, required=True, help="the toolchain's")
    parser.add_argument("--compiler", type=Path, required=True, help="beside patchelf")
    arguments = parser.parse_args()
    _, version, tag = arguments.wheel.stem.split("-", 2)
    if sys.platform != "linux" or not tag.endswith(platform.machine()):
        sys.exit("The wheel can be built only on x86-64 Linux.")
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch, "wheel")
        native, info = top / "esmark/_native", top / f"esmark-{version}.dist-info"
        with tarfile.open(arguments.archive) as archive:
            archive.extractall(scratch)
        for folder, parent in [("bin", native), ("lib", native), ("licenses", info)]:
            shutil.copytree(Path(scratch, "esmark", folder), parent / folder)
        strip = [arguments.strip, "-o", native / "lib/libesmark.so", arguments.library]
        subprocess.run(strip, check=True)
        _isolate(native, arguments.compiler.with_name("patchelf"))
        for source in arguments.sources:
            shutil.copyfile(source, top / "esmark" / source.name)
        _write_metadata(info, version, tag, _torch_requirement(native))
        _zip(top, f"{info.name}/RECORD", arguments.wheel)


if __name__ == "__main__":
    main()
