"""The batch script on a real Slurm, one of whose nodes is dead."""

import json
import os
import shutil
import subprocess

import pytest
from conftest import ESMARK, ROOT, esmark


def can_run_slurm():
    unshare = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "true"]
    return shutil.which("slurmctld") and subprocess.run(unshare).returncode == 0


@pytest.mark.skipif(not can_run_slurm(), reason="it takes Slurm, and root")
def test_one_dead_node_spares_the_others(tmp_path):
    job = (
        'kill -KILL "$(cat "$SLURM_STATE/n3.pid")"; sbatch --wait --nodes=4 -o log "$@"'
    )
    flags = ["--model", esmark("fetch", "esm2-8m").strip(), "--threads=1", "--rounds=1"]
    script = ROOT / "examples/slurm/qualify.sbatch"
    command = [ROOT / "tools/local_slurm.sh", "sh", "-c", job, "sh", script, "out"]
    environment = os.environ | {"ESMARK": str(ESMARK)}
    done = subprocess.run(
        [*command, *flags], cwd=tmp_path, env=environment, timeout=900
    )
    assert done.returncode == 1

    for node in ["n1", "n2", "n4"]:
        result = json.loads((tmp_path / "out" / node / "result.json").read_text())
        assert (result["machine"]["host"], result["verdict"]) == (node, "pass")
    outliers = json.loads((tmp_path / "out/fleet.json").read_text())["outliers"]
    # The nodes share this machine's cores, so any of them may be slow.
    named = [
        (each["node"], each["kind"]) for each in outliers if each["kind"] != "slow"
    ]
    assert named == [("n3", "silent")]
