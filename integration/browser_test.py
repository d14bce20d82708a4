"""Both pages in a real browser, wide and narrow."""

import html
import json
import re
import shutil
import subprocess

import pytest
from conftest import HOSTILE, esmark, write_history

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium")

# A frame can be narrower than any window, and a script beside it can drive it.
DRIVER = """<iframe src="{page}" width="{width}" height="900"></iframe><pre></pre>
<script>
onload = async () => {{
  const view = frames[0], page = view.document;
  const all = (selector) => [...page.querySelectorAll(selector)];
  const settle = () => new Promise((done) => setTimeout(done, 500));
  await settle();
  const seen = {{
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    fetched: view.performance.getEntriesByType("resource").length,
    injected: all("b").filter((each) => each.textContent.startsWith("=1+1")).length,
    text: page.body.innerText,
  }};
  {script}
  document.querySelector("pre").textContent = JSON.stringify(seen);
}};
</script>"""


def visit(page, width, script=""):
    driver = page.with_name("driver.html")
    driver.write_text(DRIVER.format(page=page.name, width=width, script=script))
    flags = ["--headless", "--no-sandbox", "--allow-file-access-from-files"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1400,1000"]
    flags += ["--virtual-time-budget=5000", f"--user-data-dir={page.parent}/profile"]
    command = [CHROMIUM, *flags, "--dump-dom", driver.as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    seen = json.loads(html.unescape(re.search("<pre>(.*?)</pre>", done.stdout)[1]))
    assert (seen["overflow"], seen["fetched"], seen["injected"]) == (0, 0, 0)
    assert HOSTILE in seen["text"]
    return seen


@pytest.fixture(scope="module")
def dashboard(released, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dashboard")
    write_history(folder / "history", released, runs=1000)
    esmark("report", folder / "history", "-o", folder / "page.html")
    return folder / "page.html"


@pytest.mark.parametrize("width", [1280, 360])
def test_a_dashboard_of_a_thousand_runs_is_usable(dashboard, width):
    script = """
      const type = async (text) => {
        page.getElementById("filter").value = text;
        page.getElementById("filter").dispatchEvent(new Event("input"));
        await settle();
      };
      seen.charts = all("figure").length;
      await type("NIGHTLY throughput");
      seen.filtered = all("figcaption").map((each) => each.firstChild.textContent);
      seen.points = all(".trace")[0].getAttribute("d").split("L").length;
      const picture = all("figure svg")[0], box = picture.getBoundingClientRect();
      const at = {clientX: box.left, clientY: box.top + 30};
      picture.dispatchEvent(new PointerEvent("pointermove", at));
      seen.readout = all(".readout")[0].textContent;
      await type("no such thing");
      seen.nothing = page.body.innerText;
    """
    seen = visit(dashboard, width, script)
    assert re.findall(r"commit\d+\.\.commit\d+", seen["text"]) == [
        "commit599..commit600"
    ]
    assert "999 of 1000 passed" in seen["text"]
    assert seen["charts"] > 5
    assert seen["filtered"] == ["throughput/esm2-8m/mixed"]
    assert seen["points"] == 1000
    assert re.search(r"commit\d\d?,", seen["readout"])
    assert "Nothing matches" in seen["nothing"]


@pytest.mark.parametrize("width", [1280, 360])
def test_a_report_fits(history, tmp_path, width):
    esmark("report", history / "0000", "-o", tmp_path / "page.html")
    assert visit(tmp_path / "page.html", width)["text"].startswith("PASS")
