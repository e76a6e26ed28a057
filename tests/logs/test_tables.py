import csv
import gzip
import io
from contextlib import suppress

import duckdb
import pandas as pd
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from whyworlds import InputError
from whyworlds.tables import number, open_table
from whyworlds.tables.text import MAX_LINE

ROWS = [(0.5, "press"), (1002.25, "lamp")]
PLAIN = "time,event\n0.5,press\n1002.25,lamp\n"
quick = settings(max_examples=12, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))


def rows_of(source):
    with open_table(source, ["time", "event"]) as table:
        found = table.select(number(table, table.require("time")), f"c{table.require('event')}")
        return [row for row in found if any(row)]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        "time,event\r\n0.5,press\n1002.25,lamp\r\n",
        "TIME; Event \n0,5;press\n1.002,25;lamp",
        'time,event\n"0,5",press\n"1 002,25",lamp\n',
        'time,event\n0.5, "press"\n"1,002.25",lamp,,\n',
        "sep=;\nExport of 2024, by hand;\n;\n\ntime;event\n0.5;press\n;\n\n1002.25;lamp\n",
        "time      \tevent\t\n----------\t-----\n0.5\t\tpress\t\t\n1002.25\tlamp\n",
        ",time,event,note\n0,0.5,press\n1,1002.25,lamp,x\n",
        '\ufeff{"Time": 0.5, "event": "press"}\n  \n{"event": "lamp", "Time": "1002.25", "a/~b": [1]}',
    ],
)
def test_a_table_is_the_same_however_it_was_saved(write, text):
    assert rows_of(write(text)) == ROWS


def test_parquet_gzip_and_data_frames_are_read(write, tmp_path):
    parquet = tmp_path / "log.parquet"
    duckdb.read_csv(str(write(PLAIN))).write_parquet(str(parquet))
    packed = write(gzip.compress(PLAIN.encode()), "log.csv.gz")
    frame = pd.DataFrame(ROWS, columns=["time", "event"])
    assert rows_of(parquet) == rows_of(packed) == rows_of(frame) == rows_of(frame.set_index("time")) == ROWS


@pytest.mark.parametrize(
    "name", ["l*.csv", "l[o]g.csv", "lo?.csv", "it's.csv", "time=9/log.csv", "a\\b*.csv"]
)
def test_a_file_name_is_neither_a_pattern_nor_sql(write, tmp_path, name):
    write("time,event\n7,decoy\n", "log.csv")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    assert rows_of(write(PLAIN, name)) == ROWS


def test_headings_stay_text(write):
    heading = "x'\"); DROP VIEW cells; --"
    for path in (
        write(f'a,"{heading.replace(chr(34), chr(34) * 2)}"\n1,2\n'),
        pd.DataFrame({"a": [1], heading: [2]}),
    ):
        with open_table(path) as table:
            assert table.select(f"c{table.require(heading)}") == [("2",)]


def test_duckdb_may_fetch_no_extension(write):
    with open_table(write(PLAIN)) as table:
        names = ("autoinstall_known_extensions", "autoload_known_extensions")
        assert table.aggregate(*(f"current_setting('{name}')" for name in names)) == (False, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (PLAIN + "3,a,b\n", r"csv:4: this row has more commas"),
        (PLAIN + "3,a\n" * 300 + '4,"open\n5,b\n', r"csv:304: this row is malformed"),
        ("time\tevent\tvalue\n1\t\ta\tx\n2\tb\n", r"csv:3: .*different numbers of tabs"),
        (PLAIN.encode() + b"3,caf\xe9\n", r"not UTF-8 text, at .*caf.*world.encoding"),
        (PLAIN.encode("utf-16"), "not UTF-8"),
        ('time,event\n"1,234",a\n', r"csv:2: '1,234' could have a decimal mark"),
        ('{"time": 1, "event": "a"}\n\n[2]\n', r"csv:3: this line is not a JSON object"),
        ('{"time": 1x, "event": "' + "é" * 40 + '"}', "csv:1: this line is not a JSON object"),
        (b"PAR1 and no more", "cannot read it"),
        ("time,time,event\n1,2,a\n", "2 columns are headed"),
        pytest.param("x" * (MAX_LINE + 1), "over 2,000,000 characters", id="long"),
        pytest.param("time,event" + ",c" * 2000 + "\n", "2,002 columns", id="wide"),
    ],
)
def test_a_fault_is_refused_with_its_place_and_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        rows_of(write(text))


def test_tables_that_are_open_together_keep_their_own_rows(write):
    with open_table(write(PLAIN)) as first, open_table(write("a,b\n1,x\n", "other.csv")) as second:
        found = [table.fetch({}, {"name": "c1"})[1]["name"].texts for table in (first, second, first)]
    assert found == [["", "lamp", "press"], ["", "x"], ["", "lamp", "press"]]


def test_an_accent_has_one_spelling(write):
    assert rows_of(write("time,event\n1,cafe\u0301\n")) == [(1, "caf\xe9")]


def test_commas_in_words_do_not_make_points_into_thousands(write):
    assert rows_of(write("time;event\n1.234;a\nsoon, maybe;b\n")) == [(1.234, "a"), (None, "b")]


@quick
@given(st.lists(st.tuples(*[st.text("ab,;\t|\"' \n\\é", max_size=5)] * 2)), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_is_read_back(write, rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("time", "event"), *rows])
    with open_table(write(text.getvalue()), ["time", "event"]) as table:
        found = [tuple((cell or "").strip() for cell in row) for row in table.select("c0", "c1")]
    expected = [tuple(cell.strip() for cell in row) for row in rows]
    assert [*filter(any, found)] == [*filter(any, expected)]


@quick
@given(st.text('a1,," \n\n\r\0\\', max_size=20))
@example('1,"a\n2,b\n')
@example('1,"a\nb"\n\n2\n')
def test_any_text_is_refused_or_keeps_every_row_with_its_line(write, body):
    path = write("time,event\n" + body)
    with suppress(InputError), open_table(path, ["time", "event"]) as table:
        reader = csv.reader(io.StringIO(body, newline=None), skipinitialspace=True, strict=True)
        ends = [(reader.line_num + 1, cells) for cells in reader]
        starts = [2, *(end + 1 for end, _ in ends)]
        assert table.select("line") == [(at,) for at, (_, cells) in zip(starts, ends, strict=False) if cells]


def test_a_file_past_the_limits_is_refused_before_it_is_parsed(write, monkeypatch):
    monkeypatch.setattr("whyworlds.tables.text.MAX_ROWS", 1000)
    with pytest.raises(InputError, match="over 1,000 lines"):
        rows_of(write(gzip.compress(b'time,event\n1,"open' + b"\n" * 2000), "log.csv.gz"))
