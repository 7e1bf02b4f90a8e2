import codecs
import csv
import io
import json
import tracemalloc
from unittest.mock import Mock

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs import data_files, loading
from pytest_judge.items.pairs import rows as limits
from pytest_judge.items.pairs.copies import tidy
from pytest_judge.items.pairs.loading import load_pairs
from pytest_judge.support.decoding import read_bytes, read_text

HEADER = ["reference", "text", "label"]
ROWS = [
    ["Zoë paid €5, twice", 'He said "no"; she left', "pass"],
    ["NA", "007", "fail"],
    ["two\nlines", " a\ttab ", "fail"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(*sheets, edit=lambda sheet: None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        edit(sheet)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def parquet(records, **more_columns):
    table = pyarrow.Table.from_pylist(records)
    for name, cells in more_columns.items():
        table = table.append_column(name, cells)
    content = io.BytesIO()
    pyarrow.parquet.write_table(table, content)
    return content.getvalue()


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def load(suffix, content):
        path = folder / f"pairs.{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_pairs(path, columns={}, labels={}, seed=0)

    return load


def rows_of(pairs):
    return [[item.reference, item.text, item.label] for item in pairs.items]


FORMS = {
    "csv": ("csv", delimited([HEADER, *ROWS]), [2, 3, 4]),
    "semicolons": ("CSV", "sep=;\n" + delimited([HEADER, *ROWS], delimiter=";"), [3, 4, 5]),
    "titles": ("csv", delimited([["Pairs"], [], HEADER, ["", "", ""], *ROWS]), [5, 6, 7]),
    "joined": ("csv", delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]), [2, 4, 5]),
    "header case": ("csv", delimited([["Reference ", "TEXT", "Label"], *ROWS]), [2, 3, 4]),
    "quoted tsv": ("tsv", delimited([HEADER, *ROWS], delimiter="\t"), [2, 3, 4]),
    "utf-16": ("txt", delimited([HEADER, *ROWS], delimiter="\t").encode("utf-16"), [2, 3, 4]),
    "json": ("json", json.dumps(RECORDS, indent=1), [1, 2, 3]),
    "wrapped": ("json", json.dumps({"version": 1, "data": RECORDS}), [1, 2, 3]),
    "by column": (
        "json",
        json.dumps({name: dict(enumerate(each[name] for each in RECORDS)) for name in HEADER}),
        [1, 2, 3],
    ),
    "jsonl": ("jsonl", "\n\n".join(map(json.dumps, RECORDS)), [1, 3, 5]),
    "parquet": ("parquet", parquet(RECORDS), [1, 2, 3]),
    "xlsx": ("xlsx", workbook([["Read me"]], [[], HEADER, *ROWS]), [3, 4, 5]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pairs(load, form):
    suffix, content, numbers = FORMS[form]
    pairs = load(suffix, content)
    assert rows_of(pairs) == ROWS
    assert [item.number for item in pairs.items] == numbers


@pytest.mark.parametrize(
    "rows",
    [
        [['"Jaws" is a film', 'a 5" nail', "fail"]],
        [['"Jaws"', "Jaws", "fail"]],
        [['"It opens', "b", "fail"], ['and closes"', "c", "fail"]],
    ],
)
def test_quotes_in_an_unquoted_tsv_are_text(load, rows):
    assert rows_of(load("tsv", "\n".join(map("\t".join, [HEADER, *rows])))) == rows


def test_spaces_after_commas_go_when_the_header_has_them(load):
    assert rows_of(load("csv", 'reference, text, label\na, "b, c", fail')) == [
        ["a", "b, c", "fail"]
    ]


def test_numbers_stay_as_written(load):
    record = '{"reference": 1.50, "text": 12345678901234567890, "label": 0}'
    assert rows_of(load("jsonl", record)) == [["1.50", "12345678901234567890", "fail"]]
    assert rows_of(load("xlsx", workbook([HEADER, [42, 0.1, False]]))) == [["42", "0.1", "fail"]]


def test_parquet_may_nest_and_may_time_to_the_nanosecond(load):
    record = {"reference": [{"text": "a"}, {"text": "b"}], "text": "c", "label": False}
    logged = pyarrow.array([1_700_000_000_123_456_789], pyarrow.timestamp("ns", "UTC"))
    assert rows_of(load("parquet", parquet([record], at=logged))) == [["a\n\nb", "c", "fail"]]


def test_a_merged_reference_belongs_to_each_row(load):
    rows = [HEADER, ["a", "b", 1], [None, "c", 0]]
    content = workbook(rows, edit=lambda sheet: sheet.merge_cells("A2:A3"))
    assert rows_of(load("xlsx", content)) == [["a", "b", "pass"], ["a", "c", "fail"]]


def test_an_unread_sheet_is_mentioned(load):
    pairs = load("xlsx", workbook([HEADER, *ROWS], [HEADER, ROWS[0]]))
    assert (
        pairs.notes[-1] == "Only the sheet 'Sheet1' was read, though others have the same columns."
    )


def test_long_cells_load_and_the_csv_limit_is_left_as_it_was(load):
    limit, row = csv.field_size_limit(), ["a" * 100_000, "b", "fail"]
    assert rows_of(load("csv", delimited([[*HEADER, "log"], [*row, "c" * 200_000]]))) == [row]
    assert csv.field_size_limit() == limit


REFUSALS = [
    ("jsonl", "```json\n{}\n```", "line 1, column 1: .* at '```json'"),
    ("csv", "", "is empty"),
    ("csv", "reference,text\n", "no pairs under its header"),
    ("csv", "reference,text\na,b,c", "row 2: 3 cells under 2 columns"),
    ("csv", 'Title\nreference,text\na,b\n"c,d\ne,f', "row 4: a quoted cell does not end"),
    ("csv", 'reference,text,label\n"a,b,1\nc,d,0\ne 5",f,1', "row 2: a quote seems to join"),
    ("csv", 'reference,text,label\na,b,0\n"c,d,0\ne,f 5",1', "row 3: a quote seems to join"),
    ("csv", "reference,text\nZoë,a\n".encode() + b"caf\xe9,b", "line 3: some characters are not"),
    ("csv", "reference,text\nZoë Léa,".encode() + b"caf\xe9", "line 2: some characters are not"),
    ("json", json.dumps({"train": RECORDS, "test": RECORDS}), "pairs under 'train', 'test'"),
    ("csv", "reference,text,text\na,b,c", "two columns named 'text'"),
    ("tsv", "one\ttwo\nx, y, z, w\tv", "no column 'reference'. Its columns are 'one', 'two'"),
    ("csv", "reference,text\na," + "b" * 1_000_001, "row 2: the text is over the limit"),
    ("csv", workbook([HEADER]), "is not text"),
    ("jsonl", '{"reference": "a", "text": "b"}\n{"reference"', "line 2, column 13: not valid"),
    ("json", "[1]", "record 1: expected an object"),
    ("json", "[" * 200_000, "nested too deeply"),
    ("jsonl", '{"reference": "a", "text": ["b", "c"]}', "line 1: the text is a list"),
    ("jsonl", r'{"reference": "a", "text": "\ud83d"}', "half of a surrogate pair"),
    ("xlsx", "reference,text", "not a readable xlsx file"),
    ("xlsx", workbook([HEADER, ["a", "#REF!", 0]]), "row 2: the text is .* a formula's error"),
    ("xlsx", workbook([HEADER], edit=lambda sheet: sheet.cell(400_000, 16_000, 1)), "20,000,000"),
    ("parquet", "PAR1", "not a readable Parquet file"),
    ("xml", "<pairs/>", r"name it \.csv"),
]


@pytest.mark.parametrize(("suffix", "content", "message"), REFUSALS, ids=[r[2] for r in REFUSALS])
def test_refusals_name_the_place(load, suffix, content, message):
    with pytest.raises(JudgeError, match=rf"pairs\.{suffix}.*{message}"):
        load(suffix, content)


@pytest.mark.parametrize(
    ("module", "limit", "form", "message"),
    [
        *[
            (limits, "MAX_ROWS", form, "0 rows")
            for form in ("csv", "json", "jsonl", "parquet", "xlsx")
        ],
        (limits, "MAX_UNPACKED_MEGABYTES", "xlsx", "0 MB"),
        (limits, "MAX_UNPACKED_MEGABYTES", "parquet", "0 MB"),
        (loading, "MAX_MEGABYTES", "csv", "0 MB"),
    ],
)
def test_limits(load, monkeypatch, module, limit, form, message):
    monkeypatch.setattr(module, limit, 0)
    with pytest.raises(JudgeError, match=f"over the limit of {message}"):
        load(*FORMS[form][:2])


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize(
    "text", ["name: Zoë\n", "heat: 180 °C\n", "a: it’s £5 – ½\n", "a: +AGE-\n"]
)
def test_short_files_decode(tmp_path, encoding, text):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file", max_megabytes=1) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_late_accent_decodes(tmp_path, encoding):
    text = "plain words\n" * 50_000 + "café\n"
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file", max_megabytes=1) == text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Паром уходит в девять утра."),
        ("cp1250", "Łódź jest dużym miastem."),
        ("cp932", "フェリーは9時に出発します"),
        ("mac_roman", "Le café était déjà prêt."),
    ],
)
def test_another_code_page_is_announced_in_data_and_refused_elsewhere(
    load, tmp_path, encoding, text
):
    pairs = load("csv", f"reference,text,label\n{text},b,0".encode(encoding))
    assert pairs.items[0].reference == text
    assert pairs.notes[-1].startswith("The file is not UTF-8, and was read as")
    (tmp_path / "file").write_bytes(text.encode(encoding))
    with pytest.raises(JudgeError, match="Save it as UTF-8"):
        read_text(tmp_path / "file", max_megabytes=1)


@pytest.mark.parametrize(
    "content",
    [
        'reference,text,label\n"Hi Ann, Bo, Cy\nBye",b,0',
        '"reference",text,label\n"1,2,3\n4",b,0',
    ],
)
def test_a_cell_of_several_lines_is_not_taken_for_stray_quotes(load, content):
    assert rows_of(load("csv", content)) == [[content.split('"')[-2], "b", "fail"]]


cells = st.text('ab é,;|\t"\n\r\\', min_size=1, max_size=8).filter(str.strip)


@given(
    st.lists(
        st.tuples(cells, cells),
        min_size=1,
        max_size=4,
        unique_by=lambda pair: tuple(map(tidy, pair)),
    ),
    st.sampled_from(",;|\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([b"", codecs.BOM_UTF8]),
)
def test_any_text_survives(load, pairs, delimiter, quoting, mark):
    rows = [[*pair, "fail"] for pair in pairs]
    # Enough delimiters around a line break make whole rows too, unless the header is quoted.
    assume(quoting == csv.QUOTE_ALL or all("".join(pair).count(delimiter) < 2 for pair in pairs))
    content = delimited([HEADER, *rows], delimiter=delimiter, quoting=quoting)
    assert rows_of(load("csv", mark + content.encode())) == rows


@given(st.sampled_from(list(FORMS)), st.floats(0, 1), st.integers(0, 9), st.binary(max_size=4))
def test_damage_gives_pairs_or_a_message(load, form, where, removed, added):
    suffix, content, _ = FORMS[form]
    content = content.encode() if isinstance(content, str) else content
    at = int(where * len(content))
    try:
        outcome = bool(load(suffix, content[:at] + added + content[at + removed :]).items)
    except JudgeError as error:
        outcome = f"pairs.{suffix}" in str(error)
    assert outcome


def test_a_small_file_takes_little_memory_whatever_the_limit(tmp_path):
    (tmp_path / "pairs.csv").write_text("reference,text\na,b")
    tracemalloc.start()
    try:
        read_bytes(tmp_path / "pairs.csv", max_megabytes=200)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


def test_json_that_exhausts_the_memory_is_refused(tmp_path, monkeypatch):
    (tmp_path / "pairs.json").write_text("[{}]")
    with monkeypatch.context() as patch:
        patch.setattr(json.JSONDecoder, "raw_decode", Mock(side_effect=MemoryError))
        with pytest.raises(JudgeError, match="does not fit in memory"):
            data_files.read_rows(tmp_path / "pairs.json", ["reference", "text"])
