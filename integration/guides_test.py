"""Follows each guide in an empty folder, and checks the links of the whole manual."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ESMARK, ROOT

DOCS = ROOT / "docs"

# What a guide tells its reader to expect, by guide.
EXPECTED = {
    "guide-qualifying": ["diverges at layer 0", "(no-rescaling)", "Verified", "unseen"],
    "guide-ci": ["PASS: conform", "gate      throughput/esm2-8m/mixed"],
    "guide-proteins": ["['ubiquitin' 'gb1'] (2, 320)", "Spearman", "Quality kept"],
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def as_checked_command(line):
    if line.endswith("# exits with 1"):
        return f"code=0; {line.partition('#')[0]} || code=$?; test $code = 1"
    # On a noisy machine, a build can be slower than itself.
    if "--gate" in line or line.startswith("esmark compare"):
        return f"{line} || test $? = 1"
    return line


@pytest.mark.parametrize(
    "guide", sorted(DOCS.glob("guide-*.md")), ids=lambda it: it.stem
)
def test_a_guide_can_be_followed(guide, tmp_path):
    [implementation] = blocks(DOCS / "esm2.md", "python")
    (tmp_path / "mine.py").write_text(implementation)
    lines = "".join(blocks(guide, "sh")).splitlines()
    path = f"{ESMARK.parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-exc", "\n".join(map(as_checked_command, lines))],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    for text in EXPECTED[guide.stem]:
        assert text in done.stdout


def test_the_description_of_esm2_is_exact(tmp_path):
    [implementation] = blocks(DOCS / "esm2.md", "python")
    (tmp_path / "mine.py").write_text(implementation)
    command = [ESMARK, "conform", "--subject", f"cmd:{sys.executable} mine.py"]
    for cases in ["logits", "mean", "layers", "every-token", "many", "1023"]:
        command += ["--filter", f"*/esm2-8m/{cases}"]
    subprocess.run(command, cwd=tmp_path, check=True)
    tables = re.findall(
        r"\| (`[a-z0-9`, -]+`) \|$", (DOCS / "esm2.md").read_text(), re.M
    )
    named = set(re.findall(r"`(.*?)`", " ".join(tables)))
    planted = re.findall(
        r"^\| `(.*?)` \|.*\| (yes)? \|", (DOCS / "faults.md").read_text(), re.M
    )
    assert (
        {name for name, diagnosed in planted if diagnosed}
        <= named
        <= dict(planted).keys()
    )


def test_every_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings}

    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        for link in re.findall(r"\]\((?!https?:)(.*?)\)", page.read_text()):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), (page.name, link)
            assert not anchor or anchor in anchors(target), (page.name, link)
