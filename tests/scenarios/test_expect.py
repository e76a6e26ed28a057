import pytest

from whyworlds.loading.expect import Check, verdicts

REPORT = {
    "p": 0.74,
    "name": "common",
    "rules": [{"cause": ["a"], "delay": {"min": 1, "max": 3}, "support": 4}],
}


@pytest.mark.parametrize(
    ("path", "expected", "passes"),
    [
        ("name", "common", True),
        ("name", "other", False),
        ("p", {"near": 0.7400001}, True),
        ("p", {"near": 0.75}, False),
        ("p", {"near": 0.75, "within": 0.02}, True),
        ("p", {"min": 0.74, "below": 1}, True),
        ("p", {"above": 0.74}, False),
        ("name", {"min": 0}, False),
        ("rules", {"count": 1, "has": {"cause": ["a"], "delay": {"min": 1}, "support": {"min": 3}}}, True),
        ("rules", {"has": {"support": {"min": 5}}}, False),
        ("rules", {"lacks": {"cause": ["a"]}}, False),
        ("rules", {"count": 2}, False),
        ("rules.0.cause", ["a"], True),
        ("rules.1.cause", ["a"], False),
        ("missing", {"lacks": "a"}, False),
    ],
)
def test_a_check_passes_only_when_the_report_bears_it_out(path, expected, passes):
    check = Check.model_validate(expected) if isinstance(expected, dict) else expected
    assert verdicts({path: check}, REPORT)[0]["passed"] is passes
