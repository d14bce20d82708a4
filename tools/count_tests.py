"""Prints how many tests passed and failed. Usage: count_tests.py BUILD_EVENTS..."""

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


def _outcomes(result: dict[str, Any]) -> Iterator[str]:
    """Yields the outcome of each test in one run of a test program."""
    failures = 0
    for output in result.get("testActionOutput", []):
        if output["name"] != "test.xml":
            continue
        report = ElementTree.parse(url2pathname(urlparse(output["uri"]).path))
        for case in report.iter("testcase"):
            if case.find("failure") is not None or case.find("error") is not None:
                failures += 1
                yield "failed"
            elif case.get("result") == "completed":
                yield "passed"
    if result.get("status") != "PASSED" and not failures:
        yield "failed"  # It crashed, or ran nothing.


def main() -> None:
    counts: collections.Counter[str] = collections.Counter()
    for path in sys.argv[1:]:
        for event in map(json.loads, Path(path).read_text("utf-8").splitlines()):
            if "testResult" in event:
                counts.update(_outcomes(event["testResult"]))
            elif "testSummary" in event["id"] and "aborted" in event:
                counts["failed"] += 1  # It did not build.
    print(f"{counts['passed']} passed, {counts['failed']} failed")
    sys.exit(counts["failed"] > 0 or counts["passed"] == 0)


if __name__ == "__main__":
    main()
