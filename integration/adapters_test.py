"""Runs the shipped transformers adapter on a model that the user got wrong."""

import json
import shutil

import pytest
from conftest import ROOT, esmark, prefix


@pytest.mark.parametrize("size", ["num_hidden_layers", "intermediate_size"])
def test_a_wrong_config_is_not_the_subjects_failure(tmp_path, size):
    model = shutil.copytree(ROOT / "data/adapters/base", tmp_path / "model")
    config = json.loads((model / "config.json").read_text())
    config[size] += 1
    (model / "config.json").write_text(json.dumps(config))
    esmark(
        *("conform", "--subject=transformers", f"--model={model}"),
        *(f"--python={prefix('python')}/bin/python", f"--out={tmp_path}/result"),
        "--filter=invariance/*/repetition",
        code=2,
    )
