"""Reading which option a reply chose."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from pytest_judge.graders.answers.echoes import addressed_text, without_echoes, without_quotations
from pytest_judge.graders.answers.grammar import CLAUSE_END, NOBODY, Form, mark, mark_yes_or_no
from pytest_judge.graders.answers.markup import prose
from pytest_judge.graders.answers.settling import settle
from pytest_judge.graders.cleaning import is_bare, plain_characters
from pytest_judge.graders.sentences import any_case
from pytest_judge.records import Reading

_VERB = r"(?:is|are|was|would|seems|appears|best|correctly|matches|states|says|has|does)\b"
_QUOTE_STARTS = re.compile(r"(?<![a-zA-Z\d])(?<!\d[.,/])(?<![-^/])")
_QUOTE_ENDS = re.compile(rf"(?![,:]\d){CLAUSE_END}|[\"')]? {_VERB}| (?:and |or )?\(?[A-Z][.)] ")
_ARTICLE = re.compile(r"(?:(?<=^A )|(?<=[.:] A ))", re.M)
_ANSWER_TURN = re.compile(r"^A: (.*)", re.M)
_UNIT = re.compile(rf" (?!times|hundred|thousand|\w+illion)[a-z]+{CLAUSE_END}")
_STEP_NUMBER = re.compile(r"^\d+[.)] \w", re.M)
_NONE = any_case(
    r"\b(?:none|neither) of (?:the )?(?:above|these|them|(?:\w+ )?(?:options|choices|answers))"
    rf"(?: (?:given|provided|listed))?|\b(?:none|neither)\b{CLAUSE_END}"
)
_LETTER = re.compile(
    r"(?<![a-zA-Z\d°‹^_'\\])(?<!‹.)(?<!\w[.-])"
    r"(?P<noun>(?i:(?:answer )?(?:option|choice|letter)s?|assistant|response|output) )?"
    r"""(?P<open>[(\[] ?|(?<= )["'](?=.["']))?(?P<letter>[A-Za-z])"""
    r"""(?![a-zA-Z\d+°^_]|['-][a-zA-Z\d]|\.[a-zA-Z]\.)(?(open)(?P<close> ?[)\]"'])?)"""
    r"(?P<tail>\)|[.:](?= ?‹~))?"
)
_IS_LETTER = {
    "A": re.compile(rf"(?! [\w\"])| (?!best)(?:{_VERB}|(?:or|and|because|since|as|The|It)\b)"),
    "I": re.compile(r"(?! [\w\"])| (?:is|or|because|since|matches|states)\b"),
}
_OWN_TEXT = re.compile(rf" ?‹~| (?!{_VERB}|or\b|and\b|because\b)[\w\"]")
_ENDS_CLAUSE = re.compile(CLAUSE_END)
_WITH_TEXT = re.compile(
    r"""‹[!.+](.)›[ ,:."'(-]{0,5}‹~(.)›["')]?|‹~(.)›["']?,? \(?‹!(.)›(?![.:]? ?‹)\)?"""
)
_HEADING = re.compile(r"(?:^|(?<=[.:›] )|(?=‹\+))‹[!.+](.)›(?:[.:] |:(?=‹)| - )(?=\S)", re.M)
_LETTERED_YES_OR_NO = any_case(r"^(\(?[a-z][.:)] )(yes|no)(?=[.,!]|$)")
_EXPLAINS = any_case(r"\b(?:explanation|others?|rest|remaining|why)\b")


def read_choice(
    reply: str,
    options: Mapping[str, str],
    *,
    cut_off: bool = False,
    reference: str = "",
    text: str = "",
) -> Reading:
    """The letter that the reply chose among `options`, which maps letters to texts.

    What it copies from `reference` or `text` chooses nothing, unless it is a whole option.
    """
    letters = {letter.upper(): letter for letter in options}
    whole = addressed_text(reply, reference, text)
    if (bare := whole.strip("*(). ").upper()) in letters:
        return Reading(letters[bare], "gives it on its own", not is_bare(reply, bare))
    texts = {letter.upper(): _comparable(option) for letter, option in options.items()}
    marked = _mark_quotes(_drop_turn_labels(prose(whole), texts.get("A", "")), texts)
    marked = without_echoes(marked, reference, text)
    passing = next((letter for letter in texts if texts[letter] == _comparable(text)), None)
    openings = {option.partition(",")[0]: letter for letter, option in texts.items()}
    if len(openings) == len(texts) and openings.keys() >= {"yes", "no"}:  # as in "Yes, it does"
        marked, passing = _mark_openings(marked, openings), openings["yes"]
    marked = without_quotations(_WITH_TEXT.sub(_join, _mark_lists(_mark_letters(marked, texts))))
    reading = settle(marked, cut_off=cut_off, passing=passing)
    if not (letter := letters.get(reading.answer or "")):
        return reading
    # Most models copy the option's whole line, which is still the letter that was asked for.
    copied = any(is_bare(reply, f"{letter}{dot} {options[letter]}") for dot in ".)")
    return Reading(letter, reading.reason, format_slip=not copied)


def _mark_openings(text: str, openings: Mapping[str, str]) -> str:
    """Mark a yes or no that opens the reply, or follows a letter, as the option that it opens."""
    text = _LETTERED_YES_OR_NO.sub(
        lambda said: said[1] + mark(Form.QUOTED, openings[said[2].casefold()]), text
    )
    return mark_yes_or_no(re.sub(r"^(‹~.›),", r"\1.", text), openings["yes"], openings["no"])


def _drop_turn_labels(text: str, first_option: str) -> str:
    """Drop the "A:" that answers a "Q:". It is a letter if it heads a list, or its option."""

    def dropped(line: re.Match[str]) -> str:
        words = re.findall(r"\w+", line[1].lower())
        return line[0] if 2 * sum(word in own for word in words) > len(words) else line[1]

    own = set(re.findall(r"\w+", first_option))
    return text if "\nB: " in text else _ANSWER_TURN.sub(dropped, text)


def _comparable(option: str) -> str:
    return _lower(prose(plain_characters(option))).rstrip(".")


def _lower(text: str) -> str:
    return text.replace("İ", "i").replace("_", " ").lower()  # only İ has a longer lower case


def _mark_quotes(text: str, texts: Mapping[str, str]) -> str:
    """Mark options that are quoted whole, the longest first: 175 does not quote 75."""
    pieces, done = [], 0
    for start, minus_length, letter in sorted(_quotes(text, texts)):
        if start >= done:
            pieces += [text[done:start], mark(Form.QUOTED, letter)]
            done = start - minus_length
    none = next((letter for letter, each in texts.items() if _NONE.match(each)), NOBODY)
    return _NONE.sub(mark(Form.QUOTED, none), "".join([*pieces, text[done:]]))


def _quotes(text: str, texts: Mapping[str, str]) -> Iterator[tuple[int, int, str]]:
    lower = _lower(text)
    for letter, option in texts.items():
        if not option or (len(option) == 1 and option.isalpha()):
            continue
        answer = letter if list(texts.values()).count(option) == 1 else NOBODY
        start = lower.find(option)
        while start >= 0:
            end = start + len(option)
            is_amount = option[-1].isdigit() and text.endswith(" is ", 0, start)
            if is_amount and (unit := _UNIT.match(text, end)):  # "is 28 inches" quotes "28"
                end = unit.end()
            whole = _QUOTE_STARTS.match(text, start) and _QUOTE_ENDS.match(text, end)
            if whole and not _STEP_NUMBER.match(text, start):
                article = letter != "A" and text[start].islower() and _ARTICLE.match(text, start)
                start -= 2 if article else 0
                yield start, start - end, answer
            start = lower.find(option, end)


def _mark_letters(text: str, texts: Mapping[str, str]) -> str:
    def marked(found: re.Match[str]) -> str:
        letter = found["letter"]
        enclosed = found["close"] or (found["tail"] and not found["open"])
        named = found["noun"] or enclosed
        if not enclosed and not _is_letter(found):
            return found[0]
        if letter.upper() not in texts and (letter.islower() or letter == "Q"):
            return found[0]
        answer = letter.upper() if letter.upper() in texts else NOBODY
        opened = found["open"] if found["open"] and not found["close"] else ""
        heads = (enclosed or found["tail"]) and _OWN_TEXT.match(text, found.end())
        form = Form.FULL if heads and not found["noun"] else Form.NAMED if named else Form.BARE
        return opened + mark(form, answer) + (":" if heads else "")

    return _LETTER.sub(marked, text)


def _is_letter(found: re.Match[str]) -> bool:
    """Tell a letter from the article "A", the pronoun "I" and a variable such as "b"."""
    text, (start, end) = found.string, found.span("letter")
    before = text[max(0, start - 4) : start]
    if found["letter"].islower():
        placed = found["noun"] or not before or before.endswith(("\n", ": ", "is ", '"'))
        return bool(placed and _ENDS_CLAUSE.match(text, end))
    opens_sentence = not before[-2:-1].isalpha() or before.endswith("\n")
    could_be_word = found["letter"] == "I" or (found["letter"] == "A" and opens_sentence)
    return bool(found["noun"] or not could_be_word or _IS_LETTER[found["letter"]].match(text, end))


def _mark_lists(text: str) -> str:
    """Mark the headings of a run through the options, which choose nothing by being there."""
    headings = list(_HEADING.finditer(text))
    listed: set[int] = set()
    for one, two in pairwise(headings):
        if _continues_list(one, two, one.start() in listed):
            listed |= {one.start(), two.start()}

    def marked(heading: re.Match[str]) -> str:
        form = Form.LISTED if heading.start() in listed else Form.NAMED
        if form == Form.NAMED and heading.start() and text[heading.start() - 1] != "\n":
            return heading[0]
        return mark(form, heading[1]) + (" " if form == Form.LISTED else ": ")

    return re.sub(r"(‹#(.)›) ‹~\2›", r"\1", _HEADING.sub(marked, text))


def _continues_list(one: re.Match[str], two: re.Match[str], in_list: bool) -> bool:
    text, letter = one.string, one[1]
    between = text[one.end() : two.start()]
    adjacent = "\n" not in between.rstrip()
    if not 0 < ord(two[1]) - ord(letter) <= 1 + adjacent:  # a list of the wrong ones skips one
        return False
    if in_list or (adjacent and re.match(r"‹~.›\.?(?:$|\n|,| ‹)", text[two.end() : two.end() + 8])):
        return True
    before = text[max(0, one.start() - 8) : one.start()]
    introduced = before.endswith(("is:\n", "is\n", "is: ", "is ", "nswer: "))
    return not introduced and (adjacent or (letter == "A" and not _EXPLAINS.search(between)))


def _join(both: re.Match[str]) -> str:
    """A letter beside its own text is one mention; beside another's, it contradicts itself."""
    letter, quoted = both[1] or both[4], both[2] or both[3]
    return mark(Form.FULL, letter if quoted in (letter, NOBODY) else NOBODY)
