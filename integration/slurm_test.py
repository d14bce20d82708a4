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


@pytest.mark.skipif(not can_run_slurm(), reason="it takes Slurm, and root")
def test_a_step_gets_the_jobs_gpus_or_the_log_warns(tmp_path):
    program = tmp_path / "print_step"
    program.write_text('#!/bin/sh\nscontrol show step "$SLURM_JOB_ID.$SLURM_STEP_ID"\n')
    program.chmod(0o755)
    jobs = """
        sbatch --wait -wn1 -o with.log --gpus-per-node=2 "$0" with
        sbatch --wait -wn1 -o without.log "$0" without
    """
    script = ROOT / "examples/slurm/qualify.sbatch"
    subprocess.run(
        [ROOT / "tools/local_slurm.sh", "sh", "-c", jobs, script],
        cwd=tmp_path,
        env=os.environ | {"ESMARK": str(program)},
        timeout=120,
    )
    assert "gres:gpu:2" in (tmp_path / "with/n1.log").read_text()
    assert "have GPUs" not in (tmp_path / "with.log").read_text()
    assert "have GPUs" in (tmp_path / "without.log").read_text()


@pytest.mark.skipif(not can_run_slurm(), reason="it takes Slurm, and root")
def test_an_array_embeds_what_one_job_would(tmp_path):
    fasta = tmp_path / "in.fasta"
    fasta.write_text("".join(f">p{i}\nM{'K' * i}\n" for i in range(20)))
    model = ["--model", esmark("fetch", "esm2-8m").strip()]
    submit = ["sbatch", "--wait", "--array=1-3", ROOT / "examples/slurm/embed.sbatch"]
    subprocess.run(
        [ROOT / "tools/local_slurm.sh", *submit, fasta, "parts", *model],
        cwd=tmp_path,
        env=os.environ | {"ESMARK": str(ESMARK)},
        timeout=300,
        check=True,
    )
    esmark("merge", *tmp_path.glob("parts/*.h5"), "-o", tmp_path / "merged.h5")
    esmark("embed", fasta, *model, "-o", tmp_path / "whole.h5")
    assert (tmp_path / "merged.h5").read_bytes() == (tmp_path / "whole.h5").read_bytes()
