import pytest

from pytest_judge.engines.baselines import always_pass, literal

SAME = [
    ("paid $1,830.00", "paid 1830 dollars"),
    ("raised $1.5 million", "raised USD 1,500,000"),
    ("twenty-six tests", "26 tests"),
    ("a dozen eggs", "12 eggs"),
    ("on 2024-09-04", "on September 4th, 2024"),
    ("on 4 Sept. 2024", "on 04/09/2024"),
    ("on 4 September", "on 2024-09-04"),
    ("at 16:00", "at 4 p.m."),
    ("at noon", "at 12:00"),
    ("at 12:30 am", "at 00:30"),
    ("at 4:30", "at 16:30"),
    ("on Tue", "on Tuesday"),
    ("1.5 kg", "1500 grams"),
    ("1 hour 40 minutes", "100 min"),
    ("an hour", "60 minutes"),
    ("5 pounds 2 ounces and 1 ounce", "83 oz"),
    ("180\u202f°C", "180 degrees\u00a0Celsius"),
    ("ORD-12 and ORD-34", "ord34 and ORD\u201112"),
    ("order #4821", "order 4821"),
    ("one of the files is src/a.py.", "src/a.py is among the files"),
    ("1. Stir\n2. Bake [3]", "Stir and bake"),
    ("It may rain", "Rain is possible"),
]
DIFFERENT = [
    ("paid $1,830", "paid $1,380"),
    ("paid $5", "paid €5"),
    ("-5 °C", "5 °C"),
    ("180 °C", "180 °F"),
    ("5 kg", "5 g"),
    ("1 hour 40 minutes", "1 hour 20 minutes"),
    ("at 14:00", "at 4 pm"),
    ("at 9 am", "at 9 pm"),
    ("on 4 May 2024", "on 5 May 2024"),
    ("on 4 May 2024", "on 2025-05-04"),
    ("in May 2024", "in June 2024"),
    ("on Monday", "on Tuesday"),
    ("ORD-4821", "ORD-4812"),
    ("A12 and B34", "A12"),
    ("version 1.2.3", "version 1.2.4"),
    ("cache_store.py", "cache_stores.py"),
]


@pytest.mark.parametrize(("first", "second"), SAME)
def test_literal_compares_by_value(first, second):
    assert (literal(first, second), literal(second, first)) == (True, True)


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_literal_catches_a_changed_or_missing_value(first, second):
    assert (literal(first, second), literal(second, first)) == (False, False)


@pytest.mark.parametrize("wrong", ["Bo paid Al $5", "Al did not pay Bo $5", "Al paid Cy $5"])
def test_literal_reads_neither_names_nor_negation(wrong):
    assert literal("Al paid Bo $5", wrong) is True


def test_always_pass_passes_a_wrong_text():
    assert always_pass("on Monday", "on Tuesday") is True
