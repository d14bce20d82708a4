"""Another workspace, which takes this commit of esmark from a git URL."""

import shutil
import subprocess

from conftest import ROOT


def test_its_program_and_its_conformance_test_resolve(tmp_path):
    """Only analyses the targets, since compiling would build all of esmark again."""
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True)
    shutil.copytree(ROOT / "examples/workspace", tmp_path, dirs_exist_ok=True)
    shutil.copy(ROOT / "examples/library/tasks.cc", tmp_path)
    text = (tmp_path / "WORKSPACE").read_text()
    text = text.replace("COMMIT", commit.strip()).replace("URL", ROOT.as_uri())
    (tmp_path / "WORKSPACE").write_text(text)

    bazel = [ROOT / "bazelw", "--batch", f"--output_base={tmp_path / 'out'}"]
    targets = ["//:tasks", "//:conformance_test"]
    subprocess.run([*bazel, "build", "--nobuild", *targets], cwd=tmp_path, check=True)
