"""Whole pages in a real browser. charts_test.py checks their charts."""

import re

import pytest
from conftest import HOSTILE, esmark, write_history
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def dashboard(released, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dashboard")
    write_history(folder / "history", released, runs=1000)
    esmark("report", folder / "history", "-o", folder / "page.html")
    return folder / "page.html"


@pytest.mark.parametrize("width", [1280, 360])
def test_a_dashboard_of_a_thousand_runs_is_usable(dashboard, visit, width):
    page = visit(dashboard, width, height=900)
    expect(page.locator("h1")).to_have_text("1 thing needs attention")
    expect(page.locator(".finding")).to_contain_text("commit599..commit600")
    page.get_by_label("Filter").fill("NIGHTLY throughput")
    series = page.locator(".series:visible")
    expect(series.locator("h3")).to_have_text(["throughput/esm2-8m/mixed"])
    page.get_by_label("Horizontal axis").select_option("time")
    expect(series).to_contain_text("Start (UTC)", timeout=60_000)
    points = series.locator(".role-mark.mark-symbol path")
    expect(points).to_have_count(1000)
    points.last.hover(force=True)
    expect(page.locator("#tooltip")).to_contain_text(re.compile(r"commit9\d\d"))
    expect(page.locator("#tooltip")).to_contain_text(HOSTILE)
    assert page.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0
    page.get_by_label("Filter").fill("no such thing")
    expect(page.locator("#nothing")).to_contain_text("Nothing matches")


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (360, 1100)])
def test_the_first_screen_of_a_report_has_the_answers(
    history, tmp_path, visit, width, height
):
    esmark("report", history / "0000", "-o", tmp_path / "page.html")
    page = visit(tmp_path / "page.html", width, height)
    for text in ["PASS", HOSTILE, "How fast", "How accurate", "What to do next"]:
        expect(page.get_by_text(text).first).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0


def test_pages_can_be_read_under_the_policy_of_jenkins(history, browser):
    """Jenkins blocks scripts and styles."""
    policy = "sandbox; default-src 'none'; img-src 'self'; style-src 'self';"

    def text_of(results):
        body = esmark("report", results)
        page = browser.new_page()
        headers = {"Content-Type": "text/html", "Content-Security-Policy": policy}
        # The browser gets this answer without any connection.
        page.route("**/*", lambda route: route.fulfill(body=body, headers=headers))
        page.goto("http://localhost/report.html")
        assert page.locator("svg").count() == 0
        return page.locator("body").inner_text()

    report = text_of(history / "0016")
    assert report.startswith("FAIL")
    assert re.search(r"parity/esm2-8m/logits\s+fail", report)
    assert re.search(r"throughput/esm2-8m/mixed\t[\d.]+ k tokens/s", report)
    dashboard = text_of(history)
    assert re.search(r"1\.2\dx slower\tcommit29\.\.commit30", dashboard)
    assert re.search(r"[\d.]+ k tokens/s\tcommit49", dashboard)
    assert "{" not in report + dashboard
