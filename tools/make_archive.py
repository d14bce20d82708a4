"""Packs the program, its modules, and the libraries that the system does not have."""

from __future__ import annotations

import argparse
import gzip
import json
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

_SYSTEM = ("/lib", "/usr/lib")  # Where the C library is.

# A GPU's driver must be the target machine's own, wherever the builder has one.
_DRIVER = ("libcuda.so", "libnvidia-")

# Files that ldd does not list, keyed by the library in whose folder they are. Some are
# opened at run time, and one is a second name for a listed file.
_UNLISTED = {
    "libomp": r"libgomp\.so\.1",
    "libmkl_core": r"libmkl_(vml_)?(def|mc3|avx2|avx512|avx10|cmpt)\.so\.3",
    "libnvrtc": r"libnvrtc-builtins\.so\..*",
    "libtorch_cuda": r"libcaffe2_nvrtc\.so",
    "libcudnn": r"libcudnn_.*\.so\.\d+",
}

# The files of a LibTorch folder from which the program reads its version.
_VERSION_FILES = ["include/torch/headeronly/version.h", "version.py", "build-version"]


def _libraries(binary: Path, found: dict[str, Path]) -> None:
    """Adds to `found` what `binary` needs, by the name that it asks for."""
    listing = subprocess.check_output(["ldd", binary], text=True)
    for name, location in re.findall(r"^\t(\S+) => (/.*) \(0x", listing, re.MULTILINE):
        if name in found or location.startswith(_SYSTEM) or name.startswith(_DRIVER):
            continue
        path = found[name] = Path(location).resolve()
        if pattern := _UNLISTED.get(name.partition(".")[0]):
            for other in path.parent.iterdir():
                if re.fullmatch(pattern, other.name) and other.name not in found:
                    found[other.name] = other.resolve()
                    _libraries(other, found)


def _copy_licences(libraries: set[Path], folder: Path) -> None:
    """Copies the licences of the conda packages and wheels that own `libraries`."""
    for parent in {parent for path in libraries for parent in path.parents}:
        for record in parent.glob("conda-meta/*.json"):
            package = json.loads(record.read_text("utf-8"))
            if libraries.isdisjoint(parent / file for file in package["files"]):
                continue
            own = folder / f"{package['name']}-{package['version']}"
            own.mkdir(parents=True, exist_ok=True)
            (own / "SPDX").write_text(f"{package.get('license')}\n")
            texts = Path(package["extracted_package_dir"], "info/licenses")
            if texts.is_dir():
                shutil.copytree(texts, own, dirs_exist_ok=True)
        for text in parent.glob("*.dist-info/**/L[Ii][Cc]*.*"):
            wheel = text.relative_to(parent).parts[0].removesuffix(".dist-info")
            (folder / wheel).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, folder / wheel / text.name)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _stand_in_source(name: str, folder: Path) -> str | None:
    """Returns C code to pack in place of a library that is linked but never used."""
    # ICU's data would be 13 MB of the archive. libcurl wants it for cookies, and
    # libxml2 for rare encodings. ICU answers a request for missing data with an error.
    if name.startswith("libicudata."):
        return (
            f"_Alignas(16) const char icudt{name.rpartition('.')[2]}_dat[256] = {{0}};"
        )
    # LZO is under the GPL. libarchive wants it for a filter that esmark leaves off.
    if name.startswith("liblzo2."):
        functions = set(
            re.findall(rb"\0(_*lzo\w+)(?=\0)", (folder / "libarchive.so").read_bytes())
        )
        return "".join(
            f"int {each.decode()}() {{ return -1; }}" for each in sorted(functions)
        )
    return None


def _compile_library(source: str, target: Path, compiler: str) -> None:
    command = [compiler, "-shared", "-nostdlib", f"-Wl,-soname,{target.name}"]
    command += ["-s", "-xc", "-", "-o", str(target)]
    subprocess.run(command, input=source, text=True, check=True)


def _stage(arguments: argparse.Namespace, top: Path) -> None:
    strip = arguments.strip
    libraries: dict[str, Path] = {}
    for folder in ["bin", "lib/esmark"]:
        (top / folder).mkdir(parents=True)
    binaries = {arguments.program: "bin/esmark"}
    binaries |= {module: f"lib/esmark/{module.name}" for module in arguments.modules}
    for binary, name in binaries.items():
        _libraries(binary, libraries)
        subprocess.run([strip, "-o", top / name, binary], check=True)
    if libtorch := arguments.libtorch:
        libraries["libtorch.so"] = (libtorch / "lib/libtorch.so").resolve()
        _libraries(libtorch / "lib/libtorch.so", libraries)
        for name in _VERSION_FILES:
            if (libtorch / name).exists():
                _copy(libtorch / name, top / name)
    copies: dict[Path, str] = {}
    for name, path in sorted(libraries.items()):
        # libgomp is a link to libomp. Copying both would give two OpenMP runtimes.
        if copies.setdefault(path, name) != name:
            (top / "lib" / name).symlink_to(copies[path])
        elif source := _stand_in_source(name, path.parent):
            _compile_library(source, top / "lib" / name, arguments.compiler)
            del copies[path]
        elif "site-packages" in path.parts:
            # A wheel's libraries have been edited by patchelf, and strip can corrupt
            # those.
            shutil.copyfile(path, top / "lib" / name)
        else:
            subprocess.run([strip, "-o", top / "lib" / name, path], check=True)
    _copy_licences(set(copies), top / "licenses")
    for licence in arguments.licenses:
        _copy(licence, top / "licenses" / licence.name)
    for document in arguments.documents:
        _copy(document, top / document)


def _without_history(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = entry.mtime = 0
    entry.uname = entry.gname = ""
    runs = entry.isdir() or entry.name.endswith(("bin/esmark", ".sbatch"))
    entry.mode = 0o755 if runs else 0o644
    return entry


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    parser.add_argument("--compiler", required=True, help="the C compiler")
    parser.add_argument("--strip", required=True, help="the toolchain's strip")
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--modules", type=Path, nargs="+", required=True)
    parser.add_argument("--documents", type=Path, nargs="+", required=True)
    parser.add_argument(
        "--licenses", type=Path, nargs="+", required=True, help="of embedded code"
    )
    parser.add_argument("--libtorch", type=Path, help="a LibTorch folder to pack too")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch, "esmark")
        _stage(arguments, top)
        with (
            gzip.GzipFile(
                arguments.archive, "wb", compresslevel=6, mtime=0
            ) as compressed,
            tarfile.open(fileobj=compressed, mode="w|") as tar,
        ):
            tar.add(top, top.name, filter=_without_history)


if __name__ == "__main__":
    main()
