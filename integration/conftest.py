"""Fixtures that test bazel-bin/esmark together with real outside programs."""

import copy
import json
import math
import random
import shutil
import subprocess
import sys
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[1]
ESMARK = (ROOT / "bazel-bin/esmark").resolve()
HOSTILE = '</script><b>=1+1|"x" @all'
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


def esmark(*arguments, code=0):
    done = subprocess.run([ESMARK, *arguments], capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def prefix(name):
    command = [sys.executable, ROOT / "tools/toolchain/prefixes.py", name]
    return Path(subprocess.check_output(command, text=True).strip())


def write_history(folder, template, runs):
    """Writes made-up runs. Throughput drops by a fifth at three fifths of the way."""
    noise = random.Random(1)
    start = datetime(2026, 1, 1, tzinfo=timezone.utc)
    for run in range(runs):
        result = copy.deepcopy(template)
        result["started"] = f"{start + timedelta(hours=2 * run):%Y-%m-%dT%H:%M:%SZ}"
        result["commit"] = f"commit{run}"
        result["testbed"] = "nightly"
        result["machine"]["host"] = HOSTILE
        for benchmark in result["benchmarks"]:
            slowed = benchmark["id"].startswith("throughput") and run >= runs * 3 // 5
            level = benchmark["samples"][0]["value"] * (0.8 if slowed else 1)
            level *= math.exp(noise.gauss(0, 0.01))
            benchmark["samples"] = [
                {"value": level * noise.gauss(1, 0.02), "round": i, "process": 0}
                for i in range(6)
            ]
        if run == runs // 3:
            result["verdict"] = result["cases"][0]["status"] = "fail"
        (folder / f"{run:04}").mkdir(parents=True)
        (folder / f"{run:04}/result.json").write_text(json.dumps(result, indent=1))


@pytest.fixture(scope="session")
def released():
    """A real `qualify` by an earlier release."""
    return json.loads((ROOT / "qualify/released/edition-2/result.json").read_text())


@pytest.fixture(scope="session")
def history(released, tmp_path_factory):
    folder = tmp_path_factory.mktemp("history")
    write_history(folder, released, runs=50)
    return folder


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens a page. A script's error or warning, or a fetch, fails the test."""
    pages, complaints = [], []

    def open_page(path, width=1280, height=4000, **options):
        size = {"width": width, "height": height}
        page = browser.new_page(viewport=size, offline=True, **options)
        pages.append(page)
        page.on("pageerror", complaints.append)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda it: it.url == path.as_uri() or complaints.append(it))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert complaints == []
