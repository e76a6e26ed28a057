import jsonschema
import pytest

import whyworlds
from whyworlds.loading.bundled import bundled


@pytest.fixture(scope="module")
def validator():
    return jsonschema.Draft202012Validator(whyworlds.schema())


@pytest.mark.parametrize("name", bundled())
def test_a_bundled_scenario_is_described_and_meets_its_expectations(name, validator):
    scenario = whyworlds.load(name)
    assert scenario.outline.title and scenario.outline.description and scenario.outline.expect
    validator.validate(scenario.source.data)
    report = whyworlds.run(scenario)
    assert [check for check in report["expect"] if not check["passed"]] == []


@pytest.mark.parametrize("name", [name for name in bundled() if not name.startswith("experiment-")])
def test_a_bundled_scenario_keeps_the_contract(name):
    whyworlds.check_contract(name)


@pytest.mark.parametrize(
    "world", [{"kind": "nowhere"}, {"kind": "stickball", "alpha": 2}, {"kind": "objects", "x": 1}]
)
def test_the_schema_refuses_what_the_loader_refuses(validator, world):
    assert not validator.is_valid({"world": world})
