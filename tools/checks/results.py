"""Counts test cases in Bazel's build events and in JUnit XML reports."""

from __future__ import annotations

import argparse
import json
import sys
import urllib.parse
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree


class Tally(NamedTuple):
    """Numbers of test cases. A skipped case is in neither."""

    passed: int = 0
    failed: int = 0

    def at_least_one_failure(self) -> Tally:
        """Returns this tally for a run that is known to have failed, as by a crash."""
        return Tally(self.passed, max(self.failed, 1))


def total(tallies: Iterable[Tally]) -> Tally:
    """Returns the sum."""
    return Tally(*map(sum, zip(*tallies)))


def write_report(path: Path, outcomes: Mapping[str, bool]) -> None:
    """Writes a JUnit XML report with one case for each name."""
    suite = ElementTree.Element("testsuite")
    for name, passed in outcomes.items():
        case = ElementTree.SubElement(suite, "testcase", name=name)
        if not passed:
            ElementTree.SubElement(case, "failure")
    ElementTree.ElementTree(suite).write(path)


def count_report(path: Path) -> Tally:
    """Counts the cases of a JUnit XML report. One that cannot be read is a failure."""
    try:
        cases = ElementTree.parse(path).iter("testcase")
    except (OSError, ElementTree.ParseError):
        return Tally(failed=1)
    passed = failed = 0
    for case in cases:
        marks = {child.tag for child in case}
        if marks & {"failure", "error"}:
            failed += 1
        elif "skipped" not in marks and case.get("status") != "notrun":
            passed += 1
    return Tally(passed, failed)


def _count_test_result(result: Mapping[str, Any]) -> Tally:
    uris = [o["uri"] for o in result.get("testActionOutput", []) if o["name"] == "test.xml"]
    paths = [Path(urllib.parse.unquote(urllib.parse.urlparse(uri).path)) for uri in uris]
    tally = total(map(count_report, paths))
    return tally if result["status"] == "PASSED" else tally.at_least_one_failure()


def count_build_events(path: Path) -> Tally:
    """Counts the cases that one `bazel test` ran, so that stale logs of other runs are ignored."""
    if not path.exists():
        return Tally(failed=1)
    events = [json.loads(line) for line in path.read_text().splitlines()]
    tally = total(_count_test_result(e["testResult"]) for e in events if "testResult" in e)
    codes = [event["finished"]["exitCode"]["name"] for event in events if "finished" in event]
    return tally if codes == ["SUCCESS"] else tally.at_least_one_failure()


def main() -> None:
    """Prints `N passed, N failed`, and exits with 1 if anything failed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "files", type=Path, nargs="+", help="JSON from --build_event_json_file, or JUnit XML"
    )
    tally = total(
        (count_build_events if path.suffix == ".json" else count_report)(path)
        for path in parser.parse_args().files
    )
    print(f"{tally.passed} passed, {tally.failed} failed")
    sys.exit(tally.failed > 0)


if __name__ == "__main__":
    main()
