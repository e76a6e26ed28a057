from contextlib import suppress
from datetime import datetime

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import whyworlds
from whyworlds import InputError
from whyworlds.core.events import delivery_order


def dated(*times):
    return "time;event\n" + "".join(f"{time};e{index}\n" for index, time in enumerate(times))


def test_a_value_names_the_event_and_sets_the_state_and_a_number_is_a_measurement(world):
    text = "timestamp,entity_id,state,stream,forced\n1,door,open,007,\n2,heat,21.5,007,TRUE\n3,11,,b,no\n"
    events = [(e.label, e.state, e.value, e.stream, e.forced) for e in world(text).kernel.table]
    assert events == [
        ("door=open", "door", "open", "007", False),
        ("heat", "heat", 21.5, "007", True),
        ("11", None, None, "b", False),
    ]


def test_numbers_are_categories_where_the_user_says_so(read):
    text = "time,event,value\n1,mode,2\n2,heat,2\n"
    assert read(text, categories="mode") == [(1, "mode=2"), (2, "heat")]
    assert read(text, categories="*") == [(1, "mode=2"), (2, "heat=2")]
    with pytest.raises(InputError, match="Did you mean 'mode'"):
        read(text, categories="mdoe")


def test_an_unavailable_sensor_loses_its_number_and_causes_nothing(world, notes):
    text = "time,event,value\n1,heat,20\n2,heat,unavailable\n3,lamp,unavailable\n"
    events = [(e.value, e.given) for e in world(text).kernel.table]
    assert events == [(20, False), ("unavailable", True), ("unavailable", False)]
    assert "Readings that are 'unavailable': 1" in notes(text)


def test_na_is_no_value_for_an_event_that_never_has_one(read):
    assert read("time,event,value\n1,press,NA\n2,mode,none\n3,mode,eco\n") == [
        (1, "press"),
        (2, "mode=none"),
        (3, "mode=eco"),
    ]


def test_columns_join_into_names_and_dates_and_a_word_can_mark_interventions(world):
    text = (
        "Date,Time,room,what,kind\n2024-01-31,23:59:59,hall,motion,click\n2024-02-01,00:00:01,hall,lamp,-\n"
    )
    events = world(text, event="room+what", forced="kind=click").kernel.table
    assert [(e.time, e.label, e.forced) for e in events] == [
        (0, "hall motion", True),
        (2, "hall lamp", False),
    ]


def test_no_row_is_left_out_in_silence(read, notes):
    text = "time,event\n2,b\n\n1,a\n,c\n3,\n2,b\n,\ntime,event\n"
    assert read(text, duplicates="drop") == [(1, "a"), (2, "b")]
    said = notes(text, duplicates="drop")
    for part in ("no time, left out: 2", "log.csv:5", "no event, left out: 1", "nor event, left out: 1"):
        assert part in said
    for part in ("Duplicate rows, left out: 1", "sorted", "Read 7 rows"):
        assert part in said


def test_only_rows_that_are_alike_in_every_column_are_duplicates(read):
    assert len(read("time,event,id\n1,a,1\n1,a,2\n1,a,2\n", duplicates="drop")) == 2
    assert len(read("time,event,value\n1,a,1\n1,a,2\n", duplicates="drop")) == 2


def test_duplicates_count_in_a_scenario_and_to_a_theory_but_not_to_a_rule_learner(write, read, notes):
    log = write("time,event,forced\n0,A,true\n0,B,true\n1.5,C,\n1.5,C,\n")
    theory = {"agents.bayes.theory": "delays", "agents.bayes.components": ["A", "B", "C"]}
    assert len(read(log)) == whyworlds.learn(log, "bayes", set=theory)["events"] == 4
    assert "Duplicate rows, kept: 1" in notes(log)
    assert whyworlds.learn(log)["events"] == whyworlds.explain(log, [])["events"] == 3


def test_ties_are_in_delivery_order_and_a_state_ends_with_its_last_value(world):
    rows = ["1,z,,b", "1,door,open,a", "1,door,shut,a", "1,door,open,a", "1,bell,,a", "2,z,,a"]
    for lines in (rows, rows[::-1]):
        events = list(world("time,event,value,stream\n" + "\n".join(lines), duplicates="drop").kernel.table)
        assert [e.label for e in events] == ["bell", "door=shut", "door=open", "z", "z"]
        assert events[:4] == sorted(events[:4], key=delivery_order)


@pytest.mark.parametrize(
    ("times", "gap"),
    [
        (("1700000000001", "1700000000002"), 1),
        (("1700000000000000001", "1700000000000000002"), 1),
        (("1700000000.000000001", "1700000000.000000003"), 2e-9),
        (("1e-12", "3e-12"), 2e-12),
        (("-5", "-2.5"), 2.5),
        (("0.30000000000000004", "0.3"), 0),
        (("20100101", "20100201"), 100),
    ],
)
def test_numeric_times_keep_their_differences_and_ties(world, times, gap):
    table = world(dated(*times)).kernel.table
    assert table.clock.time(int(table.tick[1] - table.tick[0])) == pytest.approx(gap, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    "later",
    [
        "2024-01-13T14:05:00",
        "2024/1/13 14:05",
        "13.01.2024 14:05:00,000",
        "1/13/24 2:05 PM",
        "13-Jan-24 14:05",
        "January 13th, 2024 at 2:05 p.m.",
        "Sat Jan 13 14:05:00 2024",
        "13/Jan/2024:14:05:00",
    ],
)
def test_dates_are_read_in_any_spelling_and_count_seconds(read, later):
    seconds = (datetime(2024, 1, 13, 14, 5) - datetime(2024, 1, 1, 0, 30)).total_seconds()
    assert read(dated("2024-01-01 12:30 AM", later)) == [(0, "e0"), (seconds, "e1")]


def test_compact_dates_are_dates(read):
    assert read(dated("20240131235959", "20240201000001"))[1][0] == 2
    assert read("date,event\n20240131,a\n20240201,b\n")[1][0] == 86_400


def test_offsets_and_zones_are_honoured(read):
    same = ("12:00Z", "13:00+01:00", "07:00:00 -0500", "17:30 UTC+5:30", "14:00 CEST", "21:00 Asia/Tokyo")
    assert {time for time, _ in read(dated(*(f"2024-07-01 {each}" for each in same)))} == {0}
    assert read(dated("2024-03-31 01:30", "2024-03-31 03:30"), zone="Europe/Madrid")[1][0] == 3600


@pytest.mark.parametrize("step", [1, -1])
def test_the_hour_that_comes_twice_is_told_apart_by_the_order_of_the_rows(read, step):
    hours = ("01:50", "02:20", "02:50", "02:20", "02:50", "03:20")[::step]
    events = read(dated(*(f"2024-10-27 {hour}" for hour in hours)), zone="Europe/Madrid")
    assert events == [(1800 * at, f"e{row}") for at, row in enumerate(range(6)[::step])]


@pytest.mark.parametrize(
    "text",
    [
        "Start date,Start time,End date,End time,event\n2024-01-31,23:00,2024-02-01,07:00,a\n"
        "2024-02-01,23:00,2024-02-02,,a\n",
        "Date,Start,End,event\n2024-01-31,23:00,07:00,a\n2024-02-01,23:00,,a\n",
    ],
)
def test_hours_go_with_their_own_column_of_dates(read, text):
    assert read(text) == [(0, "a=on"), (8 * 3600, "a=off"), (24 * 3600, "a=on")]


def test_no_name_passes_for_a_hidden_cause_and_no_time_for_a_category(read):
    assert read("Time (s),event,state\n1,?h,\n2,button,2024-01-01T10:03:00+00:00\n") == [
        (1, "'?h'"),
        (2, "button"),
    ]


def test_another_encoding_is_read_once_it_is_named(read):
    assert read("time;event\r\n1,5;café\r\n".encode("cp1252"), encoding="cp1252") == [(1.5, "café")]
    with pytest.raises(InputError, match="unknown encoding"):
        read("time,event\n1,a\n", encoding="rot13")


def test_a_dotted_name_reaches_into_json_objects(read):
    assert read('{"ts": 1, "data": {"type": "a"}}', event="data.type") == [(1, "a")]


def test_the_order_of_day_and_month_comes_from_the_log_or_the_user(read):
    assert read(dated("01/02/2024", "02/02/2024", "13/02/2024"))[1][0] == 86_400
    assert read(dated("13/01/24", "14/01/24"))[1][0] == read(dated("1.2.2024", "2.2.2024"))[1][0] == 86_400
    assert read(dated("01/02/2024", "02/02/2024"), dates="month-first")[1][0] == 31 * 86_400


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (("01/02/2024 10:00", "03/02/2024 10:00"), r"csv:2: the date '01/02/2024 10:00' is ambiguous"),
        (("24/01/30", "24/01/31"), "ambiguous.*year-first"),
        (("13/02/2024", "14/02/2024", "02/15/2024"), r"csv:4: '02/15/2024' is not a day-first date"),
        (("2024-01-01 10:00Z", "2024-01-01 11:00"), r"csv:3: .* has no time zone"),
        (("2024-01-01 10:00 IST",), "is not a time"),
        (("2024-02-30",), "is not a time"),
        (("2024-01-01 25:00",), "csv:2: the time of day is impossible"),
        (("23:59:00", "00:01:00"), "has no date"),
        (("09:00", "17:00", "09:05"), "has no date"),
        (("soon", "1", "2"), r"csv:2: 'soon' is not a time"),
        (("1", "inf", "2"), r"csv:3: 'inf' is not a time"),
        (("1e30",), "too large"),
        ((), "no row has"),
    ],
)
def test_a_time_that_could_be_misread_is_refused(read, times, message):
    with pytest.raises(InputError, match=message):
        read(dated(*times))


PIECES = [
    *"0123456789-/.,:+ TZ|e",
    "2024",
    "12",
    "31",
    "10:30",
    "2024-01-31 ",
    "Jan",
    "pm",
    "UTC",
    "Asia/Tokyo",
    "²",
]


@settings(max_examples=25, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), min_size=1, max_size=3))
def test_any_times_are_refused_or_every_row_is_accounted_for(world, times):
    with suppress(InputError):
        log = world(dated(*times))
        left_out = [note for note in log.truth().notes if "left out" in note]
        assert (len(log.kernel.table) < len(times)) == bool(left_out)


def test_spans_become_states_that_stay_on_until_the_last_end(read):
    text = "start,end,event\n0,10,a\n2,4,a\n10,12,a\n20,15,a\n5,,b\n"
    on, off = "a=on", "a=off"
    assert read(text) == [(0, on), (2, on), (5, "b=on"), (10, on), (12, off), (20, on), (20, off)]


def test_naming_the_start_and_not_the_end_asks_for_moments(read, notes):
    text = "start,end,event\n0,10,a\n"
    assert read(text, time="start") == [(0, "a")]
    assert "--end" in notes(text, time="start")
    assert read(text, time="start", end="end") == [(0, "a=on"), (10, "a=off")]


def test_a_data_frame_keeps_its_zones_and_its_whole_ids():
    times = pd.to_datetime(["2024-03-31 01:30", "2024-03-31 03:30", None]).tz_localize("Europe/Madrid")
    frame = pd.DataFrame({"time": times, "event": [7, 8, None], "value": [None, 1.5, None]})
    table = whyworlds.Simulation({"world": {"kind": "log", "frame": frame}}).world.kernel.table
    assert [(e.time, e.label, e.value) for e in table] == [(0, "7", None), (3600, "8", 1.5)]


@pytest.mark.parametrize("person", "AB")
def test_the_home_logs_are_read_as_splitting_on_tabs_would(data, read, person):
    path = data / "home" / f"Ordonez{person}_ADLs.txt"
    rows = [line.split() for line in path.read_text().splitlines()[2:] if line.strip()]
    starts = [(datetime.fromisoformat(f"{row[0]} {row[1]}"), f"{row[4]}=on") for row in rows]
    expected = sorted(((start - min(starts)[0]).total_seconds(), label) for start, label in starts)
    assert [event for event in read(path) if event[1].endswith("=on")] == expected
