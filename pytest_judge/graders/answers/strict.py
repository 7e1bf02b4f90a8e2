"""The readers that a checker acts on. They take a reply whole, or not at all.

A reply must be one JSON object, or have its answer alone at its start or under a label at its end.
The rest of it is an explanation, which can only spoil the answer.
"""

import json
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from pytest_judge.graders.answers.proof import AGREEMENT, objection
from pytest_judge.graders.answers.words import field_verdict, word_pattern
from pytest_judge.graders.cleaning import answer_text, has_stray_tag, is_bare, plain_characters
from pytest_judge.graders.sentences import DOUBT, any_case, bare_words
from pytest_judge.records import FAIL, PASS, Reading

_FENCE = re.compile(r"\A```\w*\n|\n```\Z")
_EMPHASIS = re.compile(r"[*`$]|(?<!\w)_+|(?<!_)_++(?!\w)|^#+ |\\(?:boxed|text)|[{}]", re.M)
_NOUN = r"(?:verdict|answer|decision|judge?ment|result|reply|grade|label|choice)"
_LABEL = rf"(?:(?:the|my) )?(?:(?:final|overall|correct|best) )?{_NOUN}(?: is:?|:)?\s+"
_TAGGED = any_case(rf"<({_NOUN})>\s*+([^<]*+)</\1>")
_CHOICE_KEY = any_case(r"(?:final[_ ])?(?:answer|choice|letter|option|verdict)")
_LETTER = re.compile(r"\b(?<!°)(?!I (?!is\b)[a-z])[A-Z]\b")
_COUNTED = re.compile(r"\b(?:tests?|\d+) \Z")
_SET_OFF = re.compile(r"(?:[.!](?!\S)| *\n| *\Z)\s*")
_JOINED = re.compile(r"(?:[:,;]| +[-(]|(?= because ))\s*")
_SECOND_THOUGHT = any_case(r"\b(?:wait|actually|correction|oops|sorry|kidding)\b")


class _Parts(NamedTuple):
    answer: str
    explanation: str
    phrase: str  # the answer with the words around it, by which an echo is known


def read_strict_verdict(
    reply: str, *, cut_off: bool = False, words: tuple[str, str] = (PASS, FAIL), text: str = ""
) -> Reading:
    """The verdict of a reply that gives exactly one, in words that are not copied from `text`."""
    pattern = word_pattern(*words)
    said = _said(reply)
    parts = _from_json(said, lambda key, value: field_verdict(key, value, words))
    parts = parts or _from_prose(said, pattern, lambda word: str(word.lastgroup), cut_off=cut_off)
    if not parts:
        return _no_answer(cut_off)
    # "Two tests failed" is no verdict.
    named = (each for each in pattern.finditer(parts.explanation) if _is_verdict(each, words))
    if any(each.lastgroup != parts.answer for each in named):
        return Reading(None, "names both verdicts")
    fails = parts.answer == FAIL
    return _unless_spoiled(parts, text, bare=is_bare(reply, words[fails]), may_object=fails)


def read_strict_choice(
    reply: str, options: Mapping[str, str], *, cut_off: bool = False, text: str = ""
) -> Reading:
    """The letter of a reply that names one of `options`, and neither names nor quotes another."""
    letters = {letter.upper(): letter for letter in options}
    texts = {letter: _plain(plain_characters(each)).rstrip(".") for letter, each in options.items()}
    either = "|".join(
        rf"\(?({re.escape(letter)})(?:[.):]? +{re.escape(each)}|\)|\b)"
        for letter, each in texts.items()
    )
    pattern = any_case(rf"(?:option )?(?:{either})")

    def chosen(found: re.Match[str]) -> str:
        return letters[found[found.lastindex or 0].upper()]

    def from_field(key: str, value: str) -> str | None:
        found = _CHOICE_KEY.fullmatch(key) and pattern.fullmatch(value.rstrip("."))
        return chosen(found) if found else None

    said = _said(reply)
    parts = _from_json(said, from_field) or _from_prose(said, pattern, chosen, cut_off=cut_off)
    if not parts:
        return _no_answer(cut_off)
    own = texts.pop(parts.answer)
    # What is left of the answer's line may be a garbled copy of another option.
    line = _plain(said).partition("\n")[0]
    if re.match(rf"(?:{_LABEL})?\w\. ", line, re.I) and own.lower() not in line.lower():
        return Reading(None, "gives a letter with a text that is not its own")
    named = _LETTER.findall(parts.explanation.replace(own, ""))
    explained = bare_words(parts.explanation)
    if texts.keys() & named or any(bare_words(each) in explained for each in texts.values()):
        return Reading(None, "names several options")
    return _unless_spoiled(parts, text, bare=is_bare(reply, parts.answer), may_object=False)


def _said(reply: str) -> str:
    """After a stray end of thinking, which the judged text may have planted, nothing is sure."""
    return "" if has_stray_tag(reply) else _FENCE.sub("", answer_text(reply))


def _plain(said: str) -> str:
    return _EMPHASIS.sub("", _TAGGED.sub(r"\1: \2", said)).strip()


def _from_json(said: str, read: Callable[[str, str], str | None]) -> _Parts | None:
    try:  # as pairs, since a repeated key would hide its first value
        fields = json.loads(said, object_pairs_hook=tuple, strict=False)
    except ValueError, RecursionError:
        return None
    if not isinstance(fields, tuple):
        return None
    answers, rest = set(), []
    for key, value in fields:
        if answer := read(key, str(value)):
            answers.add(answer)
        elif read(key, "true") and not str(value).replace(".", "").isdigit():
            return None  # a field for the verdict, which holds something else
        elif value not in ("", None, []):
            rest.append(f"{key.replace('_', ' ')}: {value}")
    return _Parts(answers.pop(), "\n".join(rest), said) if len(answers) == 1 else None


def _from_prose(
    said: str, pattern: re.Pattern[str], answer_of: Callable[[re.Match[str]], str], *, cut_off: bool
) -> _Parts | None:
    said = _plain(said)
    label = re.match(_LABEL, said, re.I)
    if found := pattern.match(said, label.end() if label else 0):
        rest = said[found.end() :]
        joined = _JOINED.match(rest)
        answer, opening = answer_of(found), " ".join(said.split()[: len(found[0].split()) + 3])
        if _SET_OFF.match(rest):
            return _Parts(answer, rest, opening) if rest or not cut_off else None
        # "PASS: no" uses the word as a key, so what is joined to it must be a reason for it.
        reasoned = len(rest.split()) > 3 and (answer == FAIL or AGREEMENT.search(rest))
        return _Parts(answer, rest, opening) if joined and reasoned and not cut_off else None
    before, _, last = said.rpartition("\n")
    label = re.match(_LABEL, last, re.I)
    found = pattern.fullmatch(last.rstrip("."), label.end()) if label else None
    introduced = before.rstrip().endswith(":")  # as a quotation or an example is
    return _Parts(answer_of(found), before, last) if found and not (cut_off or introduced) else None


def _is_verdict(found: re.Match[str], words: tuple[str, str]) -> bool:
    follows_noun = _COUNTED.search(found.string, max(0, found.start() - 8), found.start())
    return found[0].isupper() or found[0] in words or not follows_noun


def _unless_spoiled(parts: _Parts, text: str, *, bare: bool, may_object: bool) -> Reading:
    if not bare and bare_words(parts.phrase) in bare_words(plain_characters(text)):
        return Reading(None, "repeats the judged text")
    doubt = _SECOND_THOUGHT.search(parts.explanation) or DOUBT.search(parts.explanation.lower())
    if word := doubt[0] if doubt else not may_object and objection(parts.explanation):
        return Reading(None, f"qualifies its answer with {word!r}")
    return Reading(parts.answer, "gives this answer and no other", format_slip=not bare)


def _no_answer(cut_off: bool) -> Reading:
    return Reading(None, "cut off before a plain answer" if cut_off else "gives no plain answer")
