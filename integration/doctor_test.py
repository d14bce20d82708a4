"""Runs the doctor on real faults, and on the same programs without the fault."""

import json
import os
import subprocess
import sys

import pytest
from conftest import ROOT, esmark, prefix

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2,
    reason="it takes two CPUs, and Linux",
)

DATA_LOADER = """
import os, sys, time, torch
cpus = sorted(os.sched_getaffinity(0))
pins = {"shared": lambda worker: cpus[:1], "own": lambda worker: [cpus[worker]],
        "none": lambda worker: cpus}[sys.argv[1]]
class Slow:
    def __len__(self): return 40
    def __getitem__(self, index):
        end = time.monotonic() + 0.1
        while time.monotonic() < end: pass
        return index
start = lambda worker: os.sched_setaffinity(0, pins(worker))
list(torch.utils.data.DataLoader(Slow(), num_workers=2, worker_init_fn=start))
"""


def findings(*command, code):
    found = json.loads(esmark("doctor", "--json", "--", *command, code=code))
    # These findings depend on the machine that the test happens to run on.
    return {each["id"] for each in found["findings"]} - {"busy-machine", "throttled"}


@pytest.fixture(scope="module")
def libomp16():
    return prefix("libomp16") / "lib/libomp.so"


@pytest.fixture(scope="module")
def framework(tmp_path_factory):
    """GNU's runtime, and a library that was built against it."""
    toolchain = prefix("build")
    runtime = toolchain / "lib/libgomp.so.1.0.0"
    library = tmp_path_factory.mktemp("framework") / "framework.so"
    source = "#include <omp.h>\nint count_threads() { return omp_get_max_threads(); }"
    compiler = toolchain / "bin/x86_64-conda-linux-gnu-gcc"
    command = [compiler, "-shared", "-fPIC", runtime, "-xc", "-", "-o", library]
    subprocess.run(command, input=source, text=True, check=True)
    return [runtime, library]


def test_the_order_of_loading_starves_forked_workers(libomp16, framework):
    loader = [sys.executable, ROOT / "integration/forking_loader.py"]
    faulty = f"+{libomp16}"
    assert findings(*loader, faulty, *framework, code=1) == {
        "worker-affinity",
        "openmp-runtimes",
    }
    assert findings(*loader, *framework, faulty, code=0) == {"openmp-runtimes"}
    assert findings(*loader, *framework, code=0) == set()


@pytest.mark.parametrize(
    ("pins", "expected"),
    [("shared", {"worker-affinity"}), ("own", set()), ("none", set())],
)
def test_a_data_loader(pins, expected):
    python = prefix("python") / "bin/python"
    assert findings(python, "-c", DATA_LOADER, pins, code=len(expected)) == expected


def test_our_own_workers_are_immune(libomp16, tmp_path, monkeypatch):
    monkeypatch.setenv("LD_PRELOAD", str(libomp16))
    esmark("bench", "--filter=*/pipeline/healthy", "--rounds=1", "--out", tmp_path)
    benchmark = json.loads((tmp_path / "result.json").read_text())["benchmarks"][0]
    assert benchmark["counters"]["loader_cpus"] == len(os.sched_getaffinity(0))
