import pytest

from pytest_judge.engines.baselines import always_pass, literal, new_words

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
    ("two hundred and five", "205"),
    ("a hundred and one", "101"),
    ("two million three hundred thousand", "2.3 million"),
    ("between two thousand and three thousand", "between 2000 and 3000"),
    ("between one hundred and two hundred", "between 100 and 200"),
    ("one point five million", "1,500,000"),
    ("half an hour", "30 minutes"),
    ("one egg", "1 egg"),
    ("box 7", "the seventh box"),
    ("box 2", "the second box"),
    ("the twenty-first floor", "the 21st floor"),
    ("-$45", "$-45"),
    ("minus 5 degrees", "−5 °C"),
    ("5%-10%", "5% to 10%"),
    ("$2.4M", "$2.4 million"),
    ("£3bn", "3 billion pounds"),
    ("$1.2 Trillion", "$1,200B"),
    ("40k users", "40,000 users"),
    ("5m users", "five million users"),
    ("1e-3", "0.001"),
    ("250F", "250 °F"),
    ("3 hundred thousand", "0.3 M"),
    ("boxes 1,2,3", "boxes 3, 2 and 1"),
    (".5 mg", "0.5 mg"),
    ("1/2 cup", "½ cup"),
    ("1 1/2 cups", "1.5 cups"),
    ("2,5 kg", "2.5 kg"),
    ("1.234,50 €", "€1,234.50"),
    ("1\u202f500 km", "1,500 KM"),
    ("₹1,00,000", "1 lakh rupees"),
    ("CHF 20", "20 Swiss francs"),
    ("$5 CAD", "CA$5"),
    ("the score is 3.10", "the score is 3.1"),
    ("Python 3.10", "it needs 3.10"),
    ("v1.2.3", "version 1.2.3"),
    ("10:15:00", "10:15"),
    ("2026-05-18T18:00:30Z", "18 May 2026 at 6:00:30 pm"),
    ("six pm", "18:00"),
    ("1600x900", "1600 × 900"),
    ("It was (310).", "It was -310."),
    ("It was $(2.4) million", "It was -$2.4M"),
    ("the fee ($310) is due", "the fee of $310 is due"),
    ("ten (10) copies", "10 copies"),
    ("kept for income (6 years)", "kept for 6 years"),
    ("Leeds (20) lead", "Leeds lead with 20"),
    ("The steps are (1) stir and (2) bake", "Step 1 is to stir, and step 2 to bake"),
    ("Call at (555) 123 4567", "Call 555 123 4567"),
    ("It opened in (1998)", "It opened in 1998"),
    ("episode 07", "episode 7"),
    ("agent 007", "agent #007"),
    ("$007", "$7"),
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
    ("-$310", "$310"),
    ("(310)", "310"),
    ("It was (5).", "It was 5."),
    ("The balance is ($1,310.50) today", "The balance is $1,310.50 today"),
    ("Tax $ (310)", "Tax $310"),
    ("Tax USD (310)", "Tax USD 310"),
    ("Tax: (EUR 310)", "Tax: EUR 310"),
    ("| Tax | (310) |", "| Tax | 310 |"),
    ("Tax\t450\t(310)", "Tax\t450\t310"),
    ("Net income (310)", "Net income 310"),
    ("It totalled ($2.4 million)", "It totalled $2.4 million"),
    ("Sales (3.5)%", "Sales 3.5%"),
    ("a yield of (3.5%)", "a yield of 3.5%"),
    ("007", "7"),
    ("PIN 0042", "PIN 042"),
    ("Boston, MA 02134", "Boston, MA 2134"),
    ("–3%", "3%"),
    ("-EUR 5", "EUR 5"),
    ("negative five", "five"),
    ("500 BC", "500 AD"),
    ("6.3 Million", "6.3 Billion"),
    ("$5K", "$5M"),
    ("2 trillion", "2"),
    ("1e5", "1e-5"),
    (".5 mg", "5 mg"),
    ("$.50", "$50"),
    ("-.5", ".5"),
    ("5 mcg", "5 mg"),
    ("5 Mb", "5 MB"),
    ("3 x 5 mg", "3 x 5 g"),
    ("half an hour", "an hour"),
    ("an hour and a half", "an hour"),
    ("$5M", "€5M"),
    ("₹500", "₩500"),
    ("A$5", "C$5"),
    ("5 SEK", "5 NOK"),
    ("Python 3.1", "Python 3.10"),
    ("numpy==1.2", "numpy==1.20"),
    ("upgrade to 2.1", "upgrade to 2.10"),
    ("pandas 2.1", "pandas 2.10"),
    ("10 am UTC", "10 am PST"),
    ("PHP 8.1", "PHP 8.10"),
    ("gpt-4o", "gpt-5o"),
    ("10:15:59", "10:15:30"),
    ("2026-05-18T18:00", "2026-05-18T19:00"),
    ("120/80", "80/120"),
    ("1600x900", "900x1600"),
    ("in May", "in June"),
    ("box 7", "the eighth box"),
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


@pytest.mark.parametrize(("first", "second"), [("It was (310)", "It was 310"), ("007", "7")])
def test_the_same_digits_do_not_support_another_value(first, second):
    assert not literal(first, second, "supported")
    assert not literal(second, first, "supported")


@pytest.mark.parametrize("wrong", ["Bo paid Al $5", "Al did not pay Bo $5", "Al paid Cy $5"])
def test_literal_reads_neither_names_nor_negation(wrong):
    assert literal("Al paid Bo $5", wrong) is True


def test_always_pass_passes_a_wrong_text():
    assert always_pass("on Monday", "on Tuesday") is True


@pytest.mark.parametrize(
    ("text", "supported"),
    [
        ("It was paid.", True),
        ("Ann paid 40 dollars.", True),
        ("It was paid in May 2024.", True),
        ("Ann paid 40.", True),
        ("Ann paid €40.", False),
        ("Ann paid $40 on 5 May.", False),
        ("Ann paid $40 at 5 pm.", False),
    ],
)
def test_a_supported_text_may_leave_values_out(text, supported):
    reference = "Ann paid $40 for 3 books on 4 May 2024."
    assert literal(reference, text, relation="supported") is supported
    assert literal(reference, text) is False


def test_a_year_that_the_reference_lacks_is_not_supported():
    assert literal("on 4 May", "on 4 May 2024", relation="supported") is False


def test_each_new_word_lowers_the_score():
    new = [f"{first}{second}ox" for first in "bcdfg" for second in "aeiou"]
    scores = [new_words("The mill", " ".join(["mill", *new[:count]])) for count in range(26)]
    assert scores == sorted(set(scores), reverse=True)
    assert 0 < scores[-1] < 0.5 < scores[0] < 1


def test_new_words_knows_forms_values_and_the_question():
    reference = "Ann bakes 1.5 kg of bread."
    best = new_words(reference, reference)
    assert new_words(reference, "It was Ann who baked the 1500 grams of bread") == best
    assert new_words(reference, "Ann bakes 2 kg of bread.") < best
    assert new_words(reference, "Ann bakes in Oslo.") < best
    assert new_words(reference, "Ann bakes in Oslo.", question="Who bakes in Oslo?") == best
