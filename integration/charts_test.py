"""Reads each kind of chart back from a browser, as a person with a ruler would.

A mark's value comes from its place among the axes' labels, and never from the chart
library's scales or from the data in the page.
"""

import csv
import io
import itertools
import json
import re

import pytest
from conftest import ROOT, esmark, write_history

# This text would end a string, an expression, a script or an attribute, or name a
# JavaScript prototype.
NAME = 'a\\"+x+"</script><b>\'{{1}}'
UBIQUITIN = (
    "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
)

MEASURE = """(svg) => {
  const all = (selector) => [...svg.querySelectorAll(selector)];
  const place = (element, x = 0, y = 0) => {
    const point = new DOMPoint(x, y).matrixTransform(element.getScreenCTM());
    return [point.x, point.y];
  };
  const vertices = (line) => line.points ? [...line.points].map(({x, y}) => [x, y])
    : line.getAttribute("d").slice(1).split("L").map((pair) => pair.split(","));
  const box = (element) => ({
    ...element.getBoundingClientRect().toJSON(),
    text: element.textContent,
    fill: getComputedStyle(element).fill,
  });
  const ticks = all(svg.classList.contains("marks") ? ".role-axis-label text" : "text");
  return {
    ticks: ticks.map(
      (each) => ({...box(each), at: place(each, each.getAttribute("x"))[0]})),
    lines: all(".mark-line path, polyline").map(
      (line) => vertices(line).map(([x, y]) => place(line, x, y))),
    dots: all(".role-mark.mark-symbol path").map((each) => place(each)),
    rules: all(".role-mark.mark-rule line").map((each) => place(each)),
    boxes: all(".role-mark.mark-rect path").map(box),
    words: all("text:not([opacity='0'], :empty)").map(box),
  };
}"""


def number_in(label):
    """Reads labels such as 1.5k, 20%, 1e-6, 2,000, and G10 for a residue."""
    label = label.replace("\N{MINUS SIGN}", "-").replace(",", "").replace(" ", "")
    digits, suffix = re.fullmatch(r"[A-Z]?([-\d.e]+)([kMG%]?)", label).groups()
    return float(digits) * {"": 1, "k": 1e3, "M": 1e6, "G": 1e9, "%": 0.01}[suffix]


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Axis:
    def __init__(self, ticks):
        self.ticks = ticks  # Pairs of a pixel and a label.

    def label_at(self, pixel):
        place, label = min(self.ticks, key=lambda tick: abs(tick[0] - pixel))
        assert abs(place - pixel) < 4, "the mark is at no tick"
        return label

    def value_at(self, pixel, log=False):
        (start, low), *_, (end, high) = [(at, number_in(x)) for at, x in self.ticks]
        share = (pixel - start) / (end - start)
        return low * (high / low) ** share if log else low + (high - low) * share


class Chart:
    def __init__(self, svg):
        svg.scroll_into_view_if_needed()
        self.page = svg.page
        self.__dict__.update(svg.evaluate(MEASURE))
        ticks = [each for each in self.ticks if each["text"]]
        lowest = max((each["y"] for each in ticks), default=0)
        self.x = Axis([(it["at"], it["text"]) for it in ticks if it["y"] > lowest - 2])
        self.y = Axis(
            [(middle(it)[1], it["text"]) for it in ticks if it["y"] <= lowest - 2]
        )
        self.texts = [each["text"] for each in self.words]

    def tip_at(self, x, y):
        self.page.mouse.move(x, y)
        return self.page.locator("#tooltip").inner_text()

    def assert_no_words_collide(self):
        for a, b in itertools.combinations(self.words, 2):
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
            # A label's bounding box is taller than its letters.
            assert across < 1 or down < 5, (a["text"], b["text"])


def chart_in(page, kind, index=0):
    figure = page.locator(f"figure[data-kind={kind}]").nth(index)
    figure.scroll_into_view_if_needed()
    chart = Chart(figure.locator("svg"))
    chart.assert_no_words_collide()
    overflow = "document.documentElement.scrollWidth - innerWidth"
    assert page.evaluate(overflow) <= 0
    return chart


def assert_curve(chart, line, expected):
    """`expected` has a speed for each label of the horizontal axis."""
    drawn = {chart.x.label_at(x): chart.y.value_at(y) for x, y in line}
    assert drawn == pytest.approx(expected, abs=0.01 * max(expected.values()))


def benchmark(name, value, subject=NAME, unit="tokens/s", **more):
    record = {"id": name, "subject": subject, "unit": unit, "better": "higher"}
    return record | {"samples": [{"value": value, "round": 0, "process": 0}]} | more


@pytest.fixture(params=[1280, 360])
def width(request):
    return request.param


@pytest.fixture
def report(released, tmp_path, visit, width):
    """Draws a released result in which some fields are replaced."""

    def draw(**fields):
        result = released | {"subjects": [{"label": NAME}]} | fields
        (tmp_path / "result.json").write_text(json.dumps(result))
        esmark("report", tmp_path / "result.json", "-o", tmp_path / "page.html")
        return visit(tmp_path / "page.html", width)

    return draw


SPEEDS = {"1": 1000, "2": 2000, "4": 3600, "8": 4000}


def test_a_scaling_chart_has_the_speeds_the_ideal_and_the_ceiling(report):
    records = []
    for point, speed in SPEEDS.items():
        workers = int(point)
        counters = {"workers": workers, "parallel_efficiency": speed / workers / 1000}
        counters["share_of_ceiling"] = speed / workers / 1250
        records.append(
            benchmark(f"scaling/m/threads/{point}", speed, counters=counters)
        )
    chart = chart_in(report(benchmarks=records), "sweep")
    ideal, ceiling, measured = chart.lines
    assert_curve(chart, measured, SPEEDS)
    assert_curve(chart, chart.dots, SPEEDS)
    assert_curve(chart, ideal, {point: 1000 * int(point) for point in SPEEDS})
    assert_curve(chart, ceiling, {point: 1250 * int(point) for point in SPEEDS})
    assert {"Threads", "tokens/s", NAME} <= set(chart.texts)
    assert chart.tip_at(*chart.dots[2]) == f"{NAME}\nThreads: 4\n3.60 k tokens/s"


def test_the_same_reading_rejects_the_curve_of_an_earlier_release(browser):
    garbled = (ROOT / "integration/garbled_curve.svg").read_text()
    mended = re.sub(r"\.0(?=\d)", ".0 ", garbled)

    def check(svg):
        page = browser.new_page()
        page.set_content(f"<style>text {{ font-size: 10px }}</style>{svg}")
        chart = Chart(page.locator("svg"))
        assert_curve(chart, chart.lines[0], SPEEDS)

    check(mended)
    with pytest.raises(AssertionError):
        check(garbled)


def test_settings_without_an_order_are_bars(report):
    speeds = {"compact": 900, "constructor": 300, "__proto__": 600}
    records = [
        benchmark(f"scaling/m/placement/{point}", speed, unit=NAME)
        for point, speed in speeds.items()
    ]
    chart = chart_in(report(benchmarks=records), "settings")
    lengths = [chart.x.value_at(bar["right"]) for bar in chart.boxes]
    assert lengths == pytest.approx([*speeds.values()], abs=10)
    assert NAME in chart.texts


def test_the_time_is_split_by_stage(report):
    counters = {"time_in_tokenizer": 0.1, "time_in_attention": 0.3}
    counters["time_in_feed_forward"] = 0.4
    records = [benchmark("batch/m/10", 500, counters=counters)]
    chart = chart_in(report(benchmarks=records), "timeSplit")
    tops = [chart.y.value_at(bar["top"]) for bar in chart.boxes]
    assert tops == pytest.approx([0.1, 0.4, 0.8, 1], abs=0.01)
    assert chart.tip_at(*middle(chart.boxes[1])) == "Attention: 30%"


def test_latency_is_drawn_against_load(report):
    points = [(5, 0.05, 0.2), (10, 0.1, 0.6), (20, 0.7, 3)]
    keys = ["rate", "median_seconds", "tail_seconds"]
    curve = [dict(zip(keys, each, strict=True), within_bound=True) for each in points]
    record = benchmark("server/m/peak", 10, unit="requests/s", load_curve=curve)
    record["counters"] = {"tail_percentile": 95}
    chart = chart_in(report(benchmarks=[record]), "load")
    for line, column in zip(chart.lines, [2, 1], strict=True):
        rates = [chart.x.value_at(x) for x, _ in line]
        seconds = [chart.y.value_at(y, log=True) / 1000 for _, y in line]
        assert rates == pytest.approx([5, 10, 20], abs=0.2)
        assert seconds == pytest.approx([each[column] for each in points], rel=0.04)
    assert chart.y.value_at(chart.rules[0][1], log=True) == pytest.approx(1000, 0.04)


def test_a_ranking_has_speed_against_accuracy(report, released):
    figures = {NAME: (2000, 1e-6), "quick": (5000, 3e-2), "slow": (800, 4e-6)}
    name = "throughput/esm2-8m/mixed"
    page = report(
        settings=released["settings"] | {"peer_precisions": ["int8", "fp32"]},
        subjects=[{"label": label} for label in figures],
        benchmarks=[benchmark(name, each[0], label) for label, each in figures.items()],
        cases=[
            {"id": f"checked/{name}", "subject": label, "status": "pass"}
            | {"checks": [{"metric": "worst_mean", "value": error, "limit": 1}]}
            for label, (_, error) in figures.items()
        ],
    )
    bars = chart_in(page, "ranking")
    lengths = [bars.x.value_at(bar["right"]) for bar in bars.boxes]
    assert lengths == pytest.approx([5000, 2000, 800], abs=50)
    assert bars.boxes[0]["fill"] != bars.boxes[1]["fill"] == bars.boxes[2]["fill"]
    assert "1. quick in int8: 5.00 k tokens/s" in bars.texts
    chart = chart_in(page, "speedAgainstError")
    speeds = [chart.y.value_at(y) for _, y in chart.dots]
    errors = [chart.x.value_at(x, log=True) for x, _ in chart.dots]
    assert speeds == pytest.approx([5000, 2000, 800], abs=50)
    assert errors == pytest.approx([3e-2, 1e-6, 4e-6], rel=0.06)


def test_the_error_map_locates_an_error(report):
    cells = [[0.5] * 4, [0.5, 0.5, 300, 0.5], [None, 0.5, 0.5, 0.5]]
    error_map = {"model": "m", "lengths": [15, 25], "tokens_per_cell": 10}
    error_map |= {"layers": [0, 1, 2], "cells": cells}
    chart = chart_in(report(error_maps=[error_map]), "errorMap")
    odd = [box for box in chart.boxes if box["fill"] != chart.boxes[0]["fill"]]
    places = [middle(box) for box in odd]
    assert [chart.y.label_at(y) for _, y in places] == ["1", "2"]
    assert [chart.x.value_at(x) for x, _ in places] == pytest.approx([25, 5], abs=0.3)
    assert chart.tip_at(*places[0]).endswith("300 times the budget")
    assert chart.x.value_at(chart.rules[0][0]) == pytest.approx(15, abs=0.3)


def test_the_dashboard_has_each_run_and_its_commit(released, tmp_path, visit, width):
    write_history(tmp_path / "history", released, runs=20)
    esmark("report", tmp_path / "history", "-o", tmp_path / "page.html")
    table = csv.DictReader(
        io.StringIO(esmark("report", tmp_path / "history", "--format", "csv"))
    )
    medians = [float(row["throughput/esm2-8m/mixed"]) for row in table]
    page = visit(tmp_path / "page.html", width)
    chart = chart_in(page, "history", index=1)
    for marks in [chart.lines[0], chart.dots]:
        runs = [chart.x.value_at(x) for x, _ in marks]
        assert runs == pytest.approx(range(1, 21), abs=0.15)
        assert [chart.y.value_at(y) for _, y in marks] == pytest.approx(medians, 0.01)
    assert "\ncommit7\n" in chart.tip_at(*chart.dots[7])
    assert chart.x.value_at(chart.rules[0][0]) == pytest.approx(13, abs=0.15)
    assert re.search(r"1\.2\dx slower at commit12", " ".join(chart.texts))

    strip = chart_in(page, "verdicts")
    ticks = sorted(strip.boxes, key=middle)
    assert [i for i, it in enumerate(ticks) if it["fill"] != ticks[0]["fill"]] == [6]
    assert strip.tip_at(*middle(ticks[6])).startswith("fail\ncommit6\n")


@pytest.fixture
def fasta(tmp_path):
    (tmp_path / "in.fasta").write_text(f">{NAME}\n{UBIQUITIN}\n")
    return tmp_path / "in.fasta"


def brightness(box):
    return sum(map(int, re.findall(r"\d+", box["fill"])))


def test_the_heat_map_and_its_scatter_plot(fasta, tmp_path, visit, width):
    measured = {"K10D": 1.5, "K15P": -3, "K10R": 0.5, "T11S:I17V": 2}
    with (tmp_path / "assay.csv").open("w") as file:
        csv.writer(file).writerows([("mutant", NAME), *measured.items()])
    # With this offset, the first residue is number 5.
    flags = ["--variants", tmp_path / "assay.csv", "--offset", "5", "-q"]
    rows = csv.reader(io.StringIO(esmark("score", fasta, *flags, "-o", "-")))
    scores = {row[0]: float(row[-1]) for row in [*rows][1:]}
    esmark("score", fasta, *flags, "--measured", NAME, "-o", tmp_path / "page.html")
    page = visit(tmp_path / "page.html", width)

    chart = chart_in(page, "heatMap")
    cells = {}
    for box in chart.boxes:
        x, y = middle(box)
        position = int(chart.x.label_at(x))
        variant = f"{UBIQUITIN[position - 5]}{position}{chart.y.label_at(y)}"
        assert chart.tip_at(x, y) == f"{variant}: {scores[variant]:.2f}"
        cells[variant] = brightness(box)
    singles = sorted(scores.keys() - {"T11S:I17V"}, key=lambda it: abs(scores[it]))
    assert sorted(cells, key=cells.get, reverse=True) == singles
    assert len(chart.dots) == 60 * 20 - 3
    assert {"Score", "wild type", "not scored"} <= set(chart.texts)

    plot = chart_in(page, "scatter")
    xs, ys = zip(*plot.dots, strict=True)
    assert [*map(plot.x.value_at, xs)] == pytest.approx([*scores.values()], abs=0.05)
    assert [*map(plot.y.value_at, ys)] == pytest.approx([*measured.values()], abs=0.05)
    assert NAME in plot.texts


def test_the_contact_map(fasta, tmp_path, visit, width):
    for name in ["pairs.csv", "page.html"]:
        esmark("contacts", fasta, "-q", "-o", tmp_path / name)
    likely = {
        (int(row["i"]), int(row["j"])): float(row["probability"])
        for row in csv.DictReader((tmp_path / "pairs.csv").open())
        if float(row["probability"]) >= 0.05
    }
    chart = chart_in(visit(tmp_path / "page.html", width), "contacts")
    drawn = {}
    for box in chart.boxes:
        x, y = middle(box)
        drawn[round(chart.x.value_at(x)), round(chart.y.value_at(y))] = box
    assert likely
    assert drawn.keys() == likely.keys() | {(j, i) for i, j in likely}
    i, j = best = max(likely, key=likely.get)
    assert brightness(drawn[best]) == min(map(brightness, drawn.values()))
    names = f"{UBIQUITIN[i - 1]}{i} and {UBIQUITIN[j - 1]}{j}"
    assert chart.tip_at(*middle(drawn[best])) == f"{names}: {likely[best]:.2f}"
    for _, label in chart.x.ticks:
        assert label[0] == UBIQUITIN[int(label[1:]) - 1]
