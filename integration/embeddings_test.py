"""What `embed` writes, as Python's usual readers see it."""

import json
from urllib.parse import unquote

import h5py
import numpy
from conftest import ROOT, esmark
from safetensors import safe_open
from safetensors.numpy import load_file

IDS = ["a/1-20", "sp|P62593|BLAT_ECOLX", "é%41"]


def test_both_formats_open_in_one_line(tmp_path):
    fasta = tmp_path / "in.fasta"
    fasta.write_text("".join(f">{id}\nMKT{'A' * i}\n" for i, id in enumerate(IDS)))
    for name in ["out.h5", "out.safetensors"]:
        esmark("embed", fasta, "--pool", "none", "-o", tmp_path / name)

    tensors = load_file(tmp_path / "out.safetensors")
    assert tensors["a/1-20"].shape == (3, 320)
    assert tensors["sp|P62593|BLAT_ECOLX"].dtype == numpy.float32
    decoded = {unquote(name): value for name, value in tensors.items()}
    with h5py.File(tmp_path / "out.h5") as file:
        assert sorted(map(unquote, file)) == sorted(decoded) == IDS
        for name, data in file.items():
            assert numpy.array_equal(data[()], decoded[unquote(name)])
        metadata = dict(file.attrs)
    others = safe_open(tmp_path / "out.safetensors", "numpy").metadata()
    for each in metadata, others:
        assert list(map(unquote, json.loads(each.pop("order")))) == IDS
    assert others == metadata
    assert metadata["model"] == "esm2-8m"
    assert metadata["revision"] == "c731040fcd8d73dceaa04b0a8e6329b345b0f5df"


def test_a_released_npz_file_is_what_embed_still_writes(tmp_path):
    fasta = tmp_path / "in.fasta"
    fasta.write_text(">sp|P62593|BLAT_ECOLX\nMSIQHFRVALIP\n>a/1-20\nMKTAYIAK\n")
    esmark("embed", fasta, "-o", tmp_path / "out.npz")
    released = numpy.load(ROOT / "qualify/released/edition-4/embeddings.npz")
    fresh = numpy.load(tmp_path / "out.npz")
    assert fresh.files == released.files
    assert list(fresh["ids"]) == list(released["ids"])
    numpy.testing.assert_allclose(
        fresh["embeddings"], released["embeddings"], atol=1e-4
    )
