"""Packs the slim archive, 8M's weights and first_run.py into one Python program."""

from __future__ import annotations

import argparse
import sys
import tarfile
import zipapp
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory

_MOST_BYTES = 50_000_000


def _write_payload(arguments: argparse.Namespace, path: Path) -> None:
    # Bazel's inputs are symbolic links.
    with tarfile.open(path, "w:xz", dereference=True) as payload:
        with tarfile.open(arguments.archive) as archive:
            for entry in archive:
                contents = archive.extractfile(entry) if entry.isfile() else None
                payload.addfile(entry, contents)
        for file in arguments.model:
            payload.add(file, f"esm2-8m/{file.name}")
        for file in arguments.plugins:
            payload.add(file, f"esmark/lib/{file.name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kit", type=Path)
    parser.add_argument("--archive", type=Path, required=True, help="the slim one")
    parser.add_argument("--model", type=Path, nargs="+", required=True, help="files")
    parser.add_argument("--plugins", type=Path, nargs="+", required=True)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        copyfile(Path(__file__).with_name("first_run.py"), f"{folder}/__main__.py")
        _write_payload(arguments, Path(folder, "payload.tar.xz"))
        zipapp.create_archive(folder, arguments.kit)
    if (size := arguments.kit.stat().st_size) > _MOST_BYTES:
        sys.exit(f"{arguments.kit} has {size:,} bytes, and may have {_MOST_BYTES:,}")


if __name__ == "__main__":
    main()
