"""Checks which libraries the archives copy from the machine that builds them."""

import subprocess
import sys

from conftest import ROOT, prefix

sys.path.append(str(ROOT / "tools"))
import make_archive


def test_the_builders_gpu_driver_is_not_packed(tmp_path):
    def library(name, *needs):
        flags = ["-shared", f"-Wl,-soname,{name},-rpath,{tmp_path},--no-as-needed"]
        command = [compiler, *flags, "-o", name, *needs, "-xc", "/dev/null"]
        subprocess.run(command, cwd=tmp_path, check=True)
        return name

    compiler = next((prefix("build") / "bin").glob("*-conda-linux-gnu-gcc"))
    needs = [library(name) for name in ["libcuda.so.1", "libcudart.so.13"]]
    found = {}
    make_archive._libraries(tmp_path / library("libtop.so", *needs), found)
    assert "libcudart.so.13" in found
    assert "libcuda.so.1" not in found
