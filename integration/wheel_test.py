"""The wheel, installed outside the checkout. Build //python:wheel first."""

import json
import math
import subprocess
import textwrap

import pytest
from conftest import ROOT, prefix

UBIQUITIN = (
    "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
)


class Environment:
    def __init__(self, folder, *venv_flags, base):
        self.folder = folder
        self.python = folder / "bin/python"
        subprocess.run(
            [base / "bin/python", "-m", "venv", *venv_flags, folder], check=True
        )
        self.command(self.python, "-m", "pip", "install", "-q", wheel())

    def command(self, *arguments, code=0):
        done = subprocess.run(
            arguments, cwd=self.folder, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    def esmark(self, *arguments, code=0):
        return self.command(self.folder / "bin/esmark", *arguments, code=code)

    def run(self, script):
        script = f"UBIQUITIN = {UBIQUITIN!r}\n" + textwrap.dedent(script)
        return self.command(self.python, "-c", script)


def wheel():
    (found,) = (ROOT / "bazel-bin/python").glob("esmark-*.whl")
    return found


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """Has only the wheel and NumPy."""
    return Environment(tmp_path_factory.mktemp("bare"), base=prefix("integration"))


@pytest.fixture(scope="module")
def with_torch(tmp_path_factory):
    """Also has torch, transformers and h5py."""
    folder = tmp_path_factory.mktemp("with_torch")
    environment = Environment(folder, "--system-site-packages", base=prefix("python"))
    environment.command(environment.python, "-m", "pip", "install", "-q", "h5py")
    return environment


def test_it_is_small():
    assert wheel().stat().st_size < 35_000_000


def test_the_tasks_run_without_torch(bare):
    printed = bare.run("""
        import importlib.util, json, esmark
        assert importlib.util.find_spec("torch") is None
        model = esmark.load("esm2-8m")
        variants = ["I44A", "p.Lys48Arg", "L8A:V70A", "p.Q2*"]
        print(json.dumps([
            model.score(UBIQUITIN, variants).tolist(),
            model.embed(["MKT", "AC"]).shape,
            model.embed([]).shape,
            model.embed(["MKT"], layers="all").shape,
            model.embed(["MKT"], layers=[0, 3]).shape,
            model.embed(["MKT"], pool="none")[0].shape,
            model.likelihood(["MKT", "AC"]).shape,
            model.probabilities("M<mask>T").shape,
            model.contacts("MKTAY").shape,
        ]))
    """)
    scores, *shapes = json.loads(printed)
    assert scores == pytest.approx(
        [-1.967365, -0.186001, -1.971707, math.nan], abs=1e-4, nan_ok=True
    )
    assert shapes == [
        [2, 320],
        [0, 320],
        [1, 7, 320],
        [1, 2, 320],
        [3, 320],
        [2],
        [1, 20],
        [5, 5],
    ]


def test_an_adapter_with_a_head_predicts(bare):
    printed = bare.run(f"""
        import esmark
        model = esmark.load({str(ROOT / "data/adapters/sequence")!r})
        print(model.labels, model.predict(["MKT", "AC"]).sum(axis=1).round(4))
    """)
    assert printed == "('LABEL_0', 'LABEL_1', 'LABEL_2') [1. 1.]\n"


def test_bad_input_raises_the_message_of_the_command_line(bare):
    printed = bare.run("""
        import esmark
        model = esmark.load()
        for call in [
            lambda: model.embed(["MK", "MJK"]),
            lambda: model.embed("MKT"),
            lambda: model.embed(["MK"], pool="sum"),
            lambda: model.score("MK", ["K1A"]),
            lambda: model.score("MKT", ["nan"], method="pseudo-likelihood"),
            lambda: model.predict(["MK"]),
            lambda: esmark.load(precision="int4"),
        ]:
            try:
                call()
            except (TypeError, ValueError) as error:
                print(type(error).__name__, error)
    """).splitlines()
    assert printed[0].startswith(
        "ValueError sequence 1: unknown letter 'J' at residue 2"
    )
    assert [line.split()[0] for line in printed[1:]] == [
        "TypeError",
        *["ValueError"] * 5,
    ]


def test_the_command_and_the_module_give_one_matrix(bare):
    (bare.folder / "in.fasta").write_text(
        ">z\nMKTAY\n>\u00e9/1\nAC\n>a\nMKTAY\n", "utf-8"
    )
    bare.esmark("embed", "in.fasta", "-o", "out.npz")
    bare.run("""
        import esmark, numpy
        stored = numpy.load("out.npz")
        assert stored["ids"].tolist() == ["z", "\\u00e9/1", "a"]
        vectors = esmark.load().embed(["MKTAY", "AC", "MKTAY"])
        assert numpy.array_equal(stored["embeddings"], vectors)
    """)
    assert bare.command(bare.python, "-m", "esmark", "--version").startswith("esmark ")


def test_ctrl_c_stops_a_call_and_leaves_the_model_usable(bare):
    # A Python thread sends the signal, so this also shows that the GIL is released.
    printed = bare.run("""
        import esmark, os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        model = esmark.load()
        before = model.embed([UBIQUITIN])
        threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            model.embed(["K" * 60_000] * 100)  # It would take hours.
        except KeyboardInterrupt:
            print((model.embed([UBIQUITIN]) == before).all())
    """)
    assert printed == "True\n"


@pytest.mark.parametrize("esmark_first", [True, False])
def test_it_matches_transformers_in_one_process(with_torch, esmark_first):
    steps = ["import esmark; model = esmark.load()", "import h5py, torch, transformers"]
    first, second = steps if esmark_first else steps[::-1]
    with_torch.run(f"""
        {first}
        {second}
        import concurrent.futures, numpy
        name = "facebook/esm2_t6_8M_UR50D"
        peer = transformers.EsmModel.from_pretrained(name, add_pooling_layer=False)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        proteins = [UBIQUITIN[:length] for length in range(20, 77, 8)]
        inputs = [tokenizer(each, return_tensors="pt") for each in proteins]
        with torch.inference_mode():
            hidden = [peer(**each)[0] for each in inputs]
        expected = numpy.stack([each[0, 1:-1].mean(0) for each in hidden])
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            for actual in pool.map(model.embed, [proteins] * 8):
                assert abs(actual - expected).max() < 1e-4
        on_torch = esmark.load(backend="reference").embed(proteins)
        assert abs(on_torch - expected).max() < 1e-4
        with h5py.File("vectors.h5", "w") as file:
            file["vectors"] = actual

        loader = torch.utils.data.DataLoader(
            proteins, batch_size=2, num_workers=2, multiprocessing_context="fork",
            collate_fn=model.embed,
        )
        assert numpy.array_equal(numpy.concatenate(list(loader)), actual)
    """)


def test_qualify_finds_the_torch_beside_it(with_torch, bare):
    selection = ["conform", "--filter", "fresh/*"]
    assert with_torch.esmark(*selection).startswith("PASS")
    assert "torch" in bare.esmark(*selection, code=3)


@pytest.mark.parametrize(("gain", "code"), [(1, 0), (1.01, 1)])
def test_the_base_class_makes_a_subject(with_torch, gain, code):
    (with_torch.folder / "mine.py").write_text(
        textwrap.dedent(f"""
            from esmark.adapter import Adapter

            class Mine(Adapter):
                def load(self, settings):
                    from transformers import EsmForMaskedLM
                    print("Libraries print.")
                    self.model = EsmForMaskedLM.from_pretrained(settings.model)
                    self.model.requires_grad_(False)

                def forward(self, ids):
                    import torch
                    hidden = self.model.esm(torch.tensor([ids]))[0][0]
                    logits = self.model.lm_head(hidden)
                    return {{"logits": logits, "hidden": {gain} * hidden}}

            Mine().serve()
        """)
    )
    subject = f"cmd:{with_torch.python} mine.py"
    selection = ["--filter", "parity/*/mean", "--filter", "mask/*/one"]
    assert "Mine" in with_torch.esmark(
        "conform", "--subject", subject, *selection, code=code
    )
