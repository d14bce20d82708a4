"""Runs the shipped transformers adapter on models that it cannot load."""

import json
import shutil
import subprocess

import pytest
from conftest import ESMARK, ROOT, prefix
from safetensors.numpy import load_file, save_file


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(ROOT / "data/adapters/base", tmp_path / "model")


def conform(model):
    command = [ESMARK, "conform", "--subject=transformers", f"--model={model}"]
    command += [f"--python={prefix('python')}/bin/python", f"--out={model}-result"]
    command += ["--filter=invariance/*/repetition"]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("size", "complaint"),
    [("num_hidden_layers", "lacks tensors"), ("intermediate_size", "contradict")],
)
def test_a_wrong_config_is_bad_input(model, size, complaint):
    config = json.loads((model / "config.json").read_text())
    config[size] += 1
    (model / "config.json").write_text(json.dumps(config))
    done = conform(model)
    assert done.returncode == 2
    assert complaint in done.stderr


def test_a_wrappers_prefix_leaves_the_run_incomplete(model):
    weights = model / "model.safetensors"
    tensors = {f"module.{name}": value for name, value in load_file(weights).items()}
    save_file(tensors, weights, metadata={"format": "pt"})
    done = conform(model)
    assert done.returncode == 3
    assert "have a prefix" in done.stdout
