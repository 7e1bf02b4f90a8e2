import csv
import io
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_judge.analysis.tables.table import Table


def read(text, delimiter=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def written(cell):
    return read(Table("", ("model", "note"), (("tiny", cell),)).csv)[1][1]


def test_numbers_stay_numbers():
    rows = (("tiny", -3, -0.25, 1e-07, True, None), ('a, "b"', 0, 1.0, 0.5, False, "x-y"))
    assert Table("Scores", ("model", "n", "moved", "p", "think", "note"), rows).csv == (
        'model,n,moved,p,think,note\ntiny,-3,-0.25,1e-07,True,\n"a, ""b""",0,1.0,0.5,False,x-y\n'
    )


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-1+2", "'-1+2"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("  =1", "'  =1"),
        ("＝1", "'＝1"),
        ("\t=1", "\t'=1"),
        ("\r=1", r"\r=1"),
        ("\0=1", r"\x00=1"),
        ("a;=1", "a;'=1"),
        ("a\r\n=1", "a\n'=1"),
        ("smollm2-135m+think", "smollm2-135m+think"),
        ("a = b; c", "a = b; c"),
    ],
)
def test_only_text_that_could_be_a_formula_changes(cell, expected):
    assert written(cell) == expected


@given(st.lists(st.text("=+-@ \t\r\n;,\"'a", max_size=8), min_size=2, max_size=2))
def test_no_delimiter_finds_a_formula(cells):
    text = Table("", tuple(cells), (tuple(cells),)).csv
    assert [len(row) for row in read(text)] == [2, 2]
    for delimiter in ",;\t":
        found = [cell.lstrip() for row in read(text, delimiter) for cell in row]
        assert not [cell for cell in found if cell.startswith(("=", "+", "-", "@"))]


def test_long_blank_text_takes_linear_time():
    started = time.process_time()
    for blank in (" ", "\n", "\t", '"', "; "):
        assert Table("", ("note",), ((blank * 100_000,),)).csv
    assert time.process_time() - started < 2
