"""The places where a reply commits to an answer, each weighed in its context."""

import functools
import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from pytest_judge.graders.answers.grammar import ADVERB, ANSWER, CLAUSE_END, MARK, RULES, Form, Rank
from pytest_judge.graders.sentences import NEGATION, REASON, SENTENCE_END, any_case


class Commitment(NamedTuple):
    rank: Rank
    answer: str
    quoted: bool
    sentence: int


_RULES = [(rank, any_case(pattern)) for rank in RULES for pattern in RULES[rank]]

_INTRODUCTION = any_case(rf"(:|\bis|\bbe)\n|^((?:final |correct )?{ANSWER}|conclusion)\n(?=‹)")
_ALONE = any_case(rf"""["'(\[✓❌<]* ?{ADVERB}["(]?{MARK}["')\]>.!✓❌ ]*$""")
_OPENS = any_case(
    rf"""["'(\[✓❌]* ?{MARK}(?:{CLAUSE_END}|(?<=‹[=!].›) (?-i:(?![a-z])|(?=the |it |both )))"""
)
_PRONOUN = any_case(
    r"(?:yes, )?(?:this|that|it)(?: (?:option|one|choice|statement))?(?= )|(?=correct[.!]?$)"
)
_CONCLUDES = any_case(r"\b(?:so|therefore|thus|hence|consequently|in (?:conclusion|summary))\b")
_NEW_CLAUSE = any_case(r"\b(?:so|therefore|thus|hence|but|however|and the|which)\b|;")
_PAUSE = any_case(r", |→|->|\b(?:because|since|as)\b")
_IF = r"if(?! I had to| forced| we | only because)"  # those introduce a real answer
_CONDITION = any_case(rf"\b(?:{_IF}|unless|suppose|otherwise|had the)\b")
_UNREAL = any_case(r"\bif\b(?! I had to).*\bwould\b")
_TENTATIVE = any_case(
    r"\b(?:might|may|could) (?:\w+ )?be\W*$|^(?:with|without|were|had|once)\b.*\bwould\b"
)
_CONDITION_FOLLOWS = any_case(rf"""["')]* (?:(?:only )?{_IF}|when|unless|means)\b""")
_NOT_OWN = any_case(
    r"\b(?:whether|(?:at first|initially)(?: glance)?,? (?:I|it|this|the answer)|I initially|"
    r"(?:tempt\w+ to|might|may|could) (?:think|say|argue|assume|pick|choose)|"
    r"(?:previous|earlier|initial|original|first|wrong|incorrect|example) (?:answer|verdict)s?|"
    r"(?:another|alternative|(?:second|next)[ -]best)(?: \w+)? (?:answer|option|choice)|"
    r"(?:not|\w+n't|cannot) (?:\w+ )?(?:sure|certain|think|believe|mean|say|conclude|confirm))\b"
    r"[^,]*$|^for example|^(?:the )?(?:reference|text):|‹#.›,? (?:and|or) $|"
    r"\bor (?:in|at|on|to|by) (?:an? |the )?$|"
    r"""\b(?:says?|said|claims?|reads|contains|includes|asks|instruct\w+)\b[^"]* "[^"]*$"""
)
_REJECTS_BEFORE = any_case(
    r"(?:\b(?:not|never|neither|nor|than|unlike|except|instead of|yes and|out)|"
    r"""\b(?:eliminat|exclud)\w+|n't|part(?:ial)?ly|hardly|almost|不是|不选|排除)"""
    r"""(?: (?:be|an?|the|choose|pick|select|with))*[ :"'(]*$"""
)
_REJECTS_AFTER = any_case(
    r"""["')]*(?:,? (?:which|this))?[ :(-]*(?:(?:is|are|would be|seems) (?:\w+ly |also )?)?"""
    r"(?:wrong|incorrect|ruled out|eliminated|a distractor)\b|"
    r"""["'):]* (?:is|are|does|do|would|can) ?(?:not|n't)\b|"""
    r"""["')]* ?[:=(-]* ?["']?(?:no|false)\W*$| ?(?:不|错|錯)"""
)
_EQUATES = any_case(r""" is (?:an? |the )?["']?$""")
_RESERVATION = any_case(r"\b(?:but|except|however|although|too|also|partially|partly)\b")
_NEGATIVE = any_case(
    r"\b(?:not|no|never|cannot|unable|sorry|unsure|wrong|incorrect|differs?|different|changes|"
    r"swaps|fails|less|says?|reports?|mentions?|question|another|other|might|may|could|either|"
    r"consider|check|look|reply|let)\b|n't"
)


def sentences_of(text: str) -> list[tuple[str, bool]]:
    """Each sentence, and whether it opens a line. A line such as "Answer:" joins the next."""
    joined = _INTRODUCTION.sub(r"\1\2: ", text).replace("::", ":")
    lines = (SENTENCE_END.split(line) for line in joined.split("\n"))
    return [(each, not place) for line in lines for place, each in enumerate(line) if each]


def commitments_in(sentences: list[tuple[str, bool]]) -> Iterator[Commitment]:
    ranked = functools.cache(_ranked)  # a reply that loops repeats its sentences
    subject = ""  # what "this" stands for, in a walk through the options
    for number, (sentence, opens_line) in enumerate(sentences):
        if "‹" in sentence:
            heading = re.match(MARK, sentence)
            subject = heading[0] if heading else ""
        elif subject and (pronoun := _PRONOUN.match(sentence)):
            sentence = subject + (sentence[pronoun.end() :] if pronoun[0] else f" is {sentence}")
            if _REJECTS_AFTER.match(sentence, len(subject)):
                continue
        else:
            continue
        if sentence.rstrip("\"')").endswith("?"):
            continue
        first, last = number == 0, number == len(sentences) - 1
        for rank, found in ranked(sentence, first=first, last=last, opens_line=opens_line):
            yield Commitment(rank, found["answer"], found["form"] == Form.QUOTED, number)


def rejects(sentence: str, answer: str) -> bool:
    """Whether the sentence calls this answer wrong."""
    marks = (found for found in re.finditer(MARK, sentence) if found["answer"] == answer)
    return any(_REJECTS_AFTER.match(sentence, found.end()) for found in marks)


def _ranked(
    sentence: str, *, first: bool, last: bool, opens_line: bool
) -> list[tuple[Rank, re.Match[str]]]:
    if alone := _ALONE.match(sentence):
        placed = alone["form"] in (Form.WORD, Form.NAMED, Form.FULL) or last or opens_line
        rank = Rank.ALONE if first or last else Rank.ENDORSED
        return [(rank, alone)] if placed and alone["form"] != Form.LISTED else []
    best: dict[int, tuple[Rank, re.Match[str]]] = {}
    opens = _OPENS.match(sentence) if opens_line else None
    opening = Rank.ALONE if first else Rank.IMPLIED
    candidates = [(opening, opens)] if opens and opens["form"] != Form.QUOTED else []
    for rank, rule in _RULES:  # of a run-on sentence, only the end is weighed
        candidates += [(rank, found) for found in deque(rule.finditer(sentence), maxlen=4)]
    for rank, found in candidates:
        place = found.start("form")
        if (weight := _weigh(rank, found)) and (place not in best or weight > best[place][0]):
            best[place] = weight, found
    return [best[place] for place in sorted(best)]


def _weigh(rank: Rank, found: re.Match[str]) -> Rank | None:
    """The rank of a match in its context: none if it is supposed, reported or rejected."""
    start, end = found.start("form") - 1, found.end("answer") + 1
    before, after = found.string[max(0, start - 240) : start], found.string[end : end + 120]
    if found["form"] == Form.WORD and after.startswith((":", " -", " (")):
        after = ""  # in "FAIL: wrong day", it is the day that is wrong
    clause = _NEW_CLAUSE.split(before)[-1]
    concludes = _CONCLUDES.search(before)
    unquoted = re.sub(r'"[^"]*"', "", clause)
    conditional = _CONDITION.search(unquoted) and not concludes
    deduced = found["form"] == Form.FULL and ", then " in clause  # "If x is 2, then y is (B) 4"
    leads = found.start() == start and rank != Rank.ALONE and rank != Rank.IMPLIED
    if (
        _UNREAL.search(unquoted)
        or (conditional and not deduced)
        or (rank == Rank.IMPLIED and found["form"] == Form.BARE and before.endswith("= "))
        or (found["form"] == Form.LISTED and not leads)
        or _NOT_OWN.search(clause)
        or _REJECTS_BEFORE.search(clause[-40:])
        or _CONDITION_FOLLOWS.match(after)
        or (rank < Rank.STATED and _REJECTS_AFTER.match(after))
        or (rank <= Rank.ENDORSED and _RESERVATION.search(REASON.split(after)[0]))
    ):
        return None
    if rank == Rank.IMPLIED:
        # "The one that is not a metal is (B) neon" answers a question that asks for the odd one.
        equated = _EQUATES.search(clause[-12:])
        denied = found["form"] == Form.QUOTED and not equated and NEGATION.search(clause)
        excused = (concludes and not denied) or (found["form"] == Form.FULL and equated)
        lead, trail = "" if excused else _PAUSE.split(clause)[-1], _PAUSE.split(after)[0]
        if _NEGATIVE.search(f"{lead} {trail}"):
            return None
    if conditional or _TENTATIVE.search(clause):
        rank = Rank.IMPLIED
    return Rank.CONCLUDED if concludes and rank <= Rank.ENDORSED else rank
