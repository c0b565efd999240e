import json

import pytest

from tools.checks import results

REPORT = """<testsuites><testsuite>
<testcase name="good"/><testcase name="loud"><system-out>text</system-out></testcase>
<testcase name="skipped"><skipped/></testcase><testcase name="disabled" status="notrun"/>
{}</testsuite></testsuites>"""


def count(folder, cases="", status="PASSED", exit_code="SUCCESS"):
    report = folder / "a report.xml"
    report.write_text(REPORT.format(cases))
    outputs = [
        {"name": "test.log", "uri": "file:///"},
        {"name": "test.xml", "uri": report.as_uri()},
    ]
    events = [{"testResult": {"status": status, "testActionOutput": outputs}}]
    if exit_code:
        events.append({"finished": {"exitCode": {"name": exit_code}}})
    (folder / "events").write_text("\n".join(map(json.dumps, events)))
    return results.count_build_events(folder / "events")


def test_skipped_cases_count_as_neither(tmp_path):
    assert count(tmp_path) == (2, 0)


def test_each_failed_case_counts_once(tmp_path):
    cases = "<testcase><failure/><failure/></testcase><testcase><error/></testcase>"
    assert count(tmp_path, cases, "FAILED", "TESTS_FAILED") == (2, 2)


@pytest.mark.parametrize(
    "outcome", [{"status": "FAILED"}, {"exit_code": "BUILD_FAILURE"}, {"exit_code": None}]
)
def test_a_failure_that_no_report_shows_still_counts(tmp_path, outcome):
    assert count(tmp_path, **outcome) == (2, 1)


def test_a_missing_or_broken_file_is_a_failure(tmp_path):
    assert results.count_build_events(tmp_path / "missing") == (0, 1)
    assert results.count_report(tmp_path / "missing") == (0, 1)
    assert count(tmp_path, "<unclosed") == (0, 1)


def test_counts_its_own_reports(tmp_path):
    results.write_report(tmp_path / "lint.xml", {"a <b>": True, "c": False, "d": True})
    assert results.count_report(tmp_path / "lint.xml") == (2, 1)
