import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import whyworlds
from whyworlds.loading.source import dump, parse

GOOD = """\
until: 10
world:
  kind: objects
  initial: {power: on}
  background: {press: 1e-1}
  rules:
    - cause: press
      effect: ring
      delay: 2
      probability: 0.5
      when: {power: on}
agents:
  learner: {kind: effective}
interventions:
  - {at: 1, do: press}
expect:
  events: {min: 1}
"""
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]\n" for i in range(1, 30))


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("probability", "probabilty", 10, "unknown key 'probabilty'. Did you mean 'probability'?"),
        ("effect: ring", "efect: ring", 8, "Did you mean 'effect'?"),
        ("until", "untill", 1, "Did you mean 'until'?"),
        ("0.5", "high", 10, "expected a number, but found 'high'"),
        ("0.5", "true", 10, "expected a number, but found true"),
        ("0.5", "1.5", 10, "1.5 is out of range. Give a number that is at most 1."),
        ("0.5", ".nan", 10, "finite number"),
        ("delay: 2", "delay: -2", 9, "zero or more"),
        ("delay: 2", "delay: {min: 3, max: 2}", 9, "min <= mean <= max"),
        ("delay: 2", "delay: {gama: {mean: 1, shape: 2}}", 9, "Did you mean 'gamma'?"),
        ("kind: objects", "kind: object", 3, "unknown world 'object'. Did you mean 'objects'?"),
        ("kind: effective", "kind: efective", 13, "Did you mean 'effective'?"),
        ("cause: press", "cause: pres", 7, "nothing makes 'pres' happen. Did you mean 'press'?"),
        ("when: {power: on}", "when: {powr: on}", 11, "Did you mean 'power'?"),
        ("when: {power: on}", "when: {power: {mni: 1}}", 11, "Did you mean 'min'?"),
        ("do: press", "do: pess", 15, "Did you mean 'press'?"),
        ("at: 1,", "at: 11,", 15, "after the end"),
        ("cause: press", "cause: [App(1, L1)]", 7, "in quotes"),
        (
            "      delay: 2\n",
            "      delay: 2\n      delay: 3\n",
            10,
            "duplicate key 'delay', first given on line 9",
        ),
        ("  initial", "\tinitial", 4, "tabs"),
        ("until: 10", "until:\xa010", 2, "non-breaking space"),
        ("{press: 1e-1}", "{press: 0,1}", 5, "found nothing"),
        ("{kind: effective}", "effective", 13, "Write {kind: effective}"),
        ("{at: 1,", "{at: 1,5,", 15, "a comma ends a value"),
        ("agents:", "---\nagents:", 12, "a second document"),
        ("{min: 1}", "{mn: 1}", 17, "Did you mean 'min'?"),
        ("  events:", "  agents.lerner.rules:", 17, "Did you mean 'learner'?"),
        ("until: 10", "until: 1e300", 1, "longer `tick`"),
        ("until: 10", "until: !!python/object/apply:os.getcwd []", 1, "not allowed"),
        ("until: 10", "format: 2", 1, "newer"),
        (GOOD, "", 1, "the file is empty"),
        (GOOD, "- a\n- b\n", 1, "key: value"),
        (GOOD, "world: " + "[" * 5000, 1, "nested"),
        (GOOD, "world: &a {kind: *a}", 1, "nested"),
        (GOOD, BOMB, 20, "aliases expand"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_mistake_gives_file_line_cause_and_advice(cli, tmp_path, old, new, line, words):
    (path := tmp_path / "mine.yaml").write_text(GOOD.replace(old, new))
    code, out, err = cli("run", path)
    assert (code, out) == (2, "")
    assert err.startswith(f"error: {path}:{line}: ")
    assert words in err
    assert err.count("\n") == 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("world.rules.0.probability=2", "(--set): world.rules.0.probability: 2 is out of range"),
        ("world.backgrund.a=1", "Did you mean 'background'?"),
        ("world.rules.3.delay=1", "no item '3'"),
        ("until.x=1", "single value"),
        ("until", "not PATH=VALUE"),
    ],
)
def test_a_bad_change_is_blamed_on_the_option(cli, tmp_path, change, words):
    (path := tmp_path / "mine.yaml").write_text(GOOD)
    code, _, err = cli("run", path, "--set", change)
    assert code == 2
    assert "--set" in err
    assert words in err


def test_an_unknown_scenario_suggests_a_bundled_one(cli):
    code, _, err = cli("run", "ho-figur-1")
    assert code == 2
    assert "Did you mean 'ho-figure-1'?" in err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "a.yaml").write_text(GOOD)
    clean = whyworlds.load(tmp_path / "a.yaml").resolved()
    (tmp_path / "a.yaml").write_text(GOOD, encoding=encoding, newline="\r\n")
    assert whyworlds.load(tmp_path / "a.yaml").resolved() == clean


def test_an_empty_section_is_absent_and_a_date_is_text(tmp_path):
    (path := tmp_path / "a.yaml").write_text("title: 2024-01-01\nworld: {kind: objects}\nagents:\nexpect:\n")
    resolved = whyworlds.load(path).resolved()
    assert (resolved["title"], resolved["agents"], resolved["expect"]) == ("2024-01-01", {}, {})


TOKENS = re.findall(r"\w+|\W", GOOD)
JUNK = [
    "",
    "[",
    "{",
    "}",
    ",",
    "&a",
    "*a",
    "!!int",
    "!!set",
    "?",
    "null",
    "-1",
    "1e999",
    "<<",
    "2020-13-45",
    "\0",
]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.dictionaries(st.integers(0, len(TOKENS) - 1), st.sampled_from(JUNK + TOKENS), max_size=3))
def test_a_damaged_file_is_read_or_refused_with_its_name(tmp_path_factory, damage):
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    path.write_text("".join(damage.get(index, token) for index, token in enumerate(TOKENS)))
    try:
        assert whyworlds.check(path).world.cls.kind == "objects"
    except whyworlds.InputError as error:
        assert str(error).startswith(str(path))
        assert error.mend


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.text(max_size=6)
    | st.sampled_from(["?1", "true", "1e3", "null", "<<", "=", "a, b", "2020-01-01", "a " * 90])
)
def test_any_name_survives_being_written_to_yaml(name):
    data = {"names": [name], "by name": {name: name}, name + "!": {"x": []}}
    assert parse(dump(data), "dumped")[0] == data
