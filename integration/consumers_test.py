"""Checks each export with the program that reads it, or against its schema."""

import csv
import io
import json
import shutil
import statistics
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import junitparser
import pytest
from conftest import HOSTILE, ROOT, esmark
from markdown_it import MarkdownIt
from prometheus_client.openmetrics.parser import text_string_to_metric_families

PROGRAMS = Path(sys.executable).parent
THROUGHPUT = "throughput/esm2-8m/mixed"


def median_in(folder, benchmark):
    records = json.loads((folder / "result.json").read_text())["benchmarks"]
    samples = next(each for each in records if each["id"] == benchmark)["samples"]
    return statistics.median(sample["value"] for sample in samples)


def test_otava_finds_the_planted_change(history, tmp_path):
    history = shutil.copytree(history, tmp_path / "history")
    lacking = json.loads((history / "0010/result.json").read_text())
    (history / "0010/result.json").write_text(json.dumps(lacking | {"benchmarks": []}))
    flags = ["--format", "otava", "--filter", "throughput/*"]
    esmark("report", history, *flags, "-o", tmp_path / "history.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "history.csv").read_text())))
    assert (len(rows), rows[0]["host"]) == (49, HOSTILE)
    test = {"type": "csv", "file": str(tmp_path / "history.csv")}
    test |= {"attributes": ["commit"], "metrics": [THROUGHPUT]}
    (tmp_path / "otava.yaml").write_text(json.dumps({"tests": {"esmark": test}}))
    command = [PROGRAMS / "otava", "analyze", "--config-file", tmp_path / "otava.yaml"]
    command += ["--since", "2025-01-01", "--until", "2030-01-01", "-M", "0.05"]
    found = subprocess.check_output([*command, "--output", "json", "esmark"], text=True)
    changes = json.loads(found)["esmark"]
    assert [each["attributes"]["commit"] for each in changes] == ["commit30"]


def test_junit_counts_agree_with_the_results(history, released):
    text = esmark("report", history, "--format", "junit")
    suites = list(junitparser.JUnitXml.fromstring(text.encode()))
    assert [suite.failures for suite in suites].count(1) == 1
    assert {len(list(suite)) for suite in suites} == {len(released["cases"])}
    assert {suite.hostname for suite in suites} == {HOSTILE}


@pytest.mark.parametrize("runs", ["0000", ""])
def test_markdown_renders_names_as_text(history, runs):
    text = esmark("report", history / runs, "--format", "markdown")
    tags, words = set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.handle_data = words.append
    parser.feed(MarkdownIt().enable("table").render(text))
    assert tags - {"p", "ul", "li"} == {
        "h3",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    assert HOSTILE in "".join(words).replace("\N{WORD JOINER}", "")


@pytest.mark.parametrize(("runs", "count"), [("0000", 1), ("", 50)])
def test_openmetrics_parses_strictly(history, runs, count):
    text = esmark("report", history / runs, "--format", "openmetrics")
    families = {each.name: each for each in text_string_to_metric_families(text)}
    samples = families["esmark_throughput"].samples
    samples = [each for each in samples if each.labels["benchmark"] == THROUGHPUT]
    assert len(samples) == count
    assert samples[0].labels["host"] == HOSTILE
    assert samples[0].value == pytest.approx(median_in(history / "0000", THROUGHPUT))


def test_bencher_has_the_metric_format(history):
    figures = json.loads(esmark("report", history / "0000", "--format", "bencher"))
    assert {measure for each in figures.values() for measure in each} == {
        "latency",
        "throughput",
    }
    load = "load/esm2-8m/first-output"
    metric = figures[load]["latency"]
    assert metric.keys() == {"value", "lower_value", "upper_value"}
    assert metric["lower_value"] < metric["value"] < metric["upper_value"]
    assert metric["value"] == pytest.approx(1e9 * median_in(history / "0000", load))


def test_github_has_the_custom_format(history):
    entries = json.loads(esmark("report", history / "0000", "--format", "github"))
    types = {"name": str, "unit": str, "value": float, "range": str, "extra": str}
    assert [{k: type(v) for k, v in each.items()} for each in entries] == [types] * 3
    assert HOSTILE in entries[0]["extra"]


def test_the_workflow_and_the_scripts_pass_their_linters():
    shellcheck = PROGRAMS / "shellcheck"
    workflow = ROOT / ".github/workflows/esmark.yml"
    subprocess.run(
        [PROGRAMS / "actionlint", "-shellcheck", shellcheck, workflow], check=True
    )
    scripts = [
        *ROOT.glob("tools/*.sh"),
        *ROOT.glob("examples/slurm/*"),
        ROOT / ".ci/run",
    ]
    subprocess.run([shellcheck, *scripts], check=True)


def test_no_result_is_lost_when_pushes_overlap(history, tmp_path):
    subprocess.run(["git", "init", "-q", "--bare", tmp_path / "origin"], check=True)
    # A slow server makes the jobs of a wave start from the same commit.
    hook = tmp_path / "origin/hooks/pre-receive"
    hook.write_text("#!/bin/sh\nsleep 0.3\n")
    hook.chmod(0o755)

    def start(name):
        clone = tmp_path / name
        subprocess.run(["git", "clone", "-q", tmp_path / "origin", clone], check=True)
        shutil.copytree(history / "0000", clone / "new/qualify")
        script = ROOT / "tools/keep_history.sh"
        return subprocess.Popen([script, "new", "history", name], cwd=clone)

    # The first wave finds no branch yet.
    for wave in ["abc", "def", "g"]:
        jobs = [start(name) for name in wave]
        assert [job.wait() for job in jobs] == [0] * len(wave)
    assert "7 runs" in esmark("report", tmp_path / "g/history", "--format", "markdown")
