"""Prints how many tests passed and failed.

Usage: count_tests.py FILE..., each of Bazel's build events or of JUnit XML.
"""

from __future__ import annotations

import collections
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname
from xml.etree import ElementTree


def _outcomes_in(report: str) -> Iterator[str]:
    for case in ElementTree.parse(report).iter("testcase"):
        if case.find("failure") is not None or case.find("error") is not None:
            yield "failed"
        elif case.find("skipped") is None and case.get("result") in (None, "completed"):
            yield "passed"


def _outcomes(result: dict[str, Any]) -> list[str]:
    """Returns the outcome of each test in one run of a test program."""
    outcomes = [
        outcome
        for output in result.get("testActionOutput", [])
        if output["name"] == "test.xml"
        for outcome in _outcomes_in(url2pathname(urlparse(output["uri"]).path))
    ]
    if result.get("status") != "PASSED" and "failed" not in outcomes:
        outcomes.append("failed")  # It crashed, or ran nothing.
    return outcomes


def main() -> None:
    counts: collections.Counter[str] = collections.Counter()
    for path in sys.argv[1:]:
        if path.endswith(".xml"):
            counts.update(_outcomes_in(path))
            continue
        for event in map(json.loads, Path(path).read_text("utf-8").splitlines()):
            if "testResult" in event:
                counts.update(_outcomes(event["testResult"]))
            elif "testSummary" in event["id"] and "aborted" in event:
                counts["failed"] += 1  # It did not build.
    print(f"{counts['passed']} passed, {counts['failed']} failed")
    sys.exit(counts["failed"] > 0 or counts["passed"] == 0)


if __name__ == "__main__":
    main()
