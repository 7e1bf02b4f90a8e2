"""One answer, or none, from all that a reply states."""

import re

from pytest_judge.graders.answers.commitments import (
    Commitment,
    commitments_in,
    rejects,
    sentences_of,
)
from pytest_judge.graders.answers.grammar import NOBODY, Form, Rank, mark
from pytest_judge.graders.answers.proof import objection, proves_pass
from pytest_judge.graders.sentences import any_case
from pytest_judge.records import Reading

_REASONS = {
    Rank.FINAL: "gives it as its final answer",
    Rank.STATED: "states it as its answer",
    Rank.ALONE: "gives it on its own",
    Rank.CONCLUDED: "concludes with it",
    Rank.ENDORSED: "singles it out as right",
    Rank.IMPLIED: "points to it and to nothing else",
}
_ANY = r"‹[^#].›"
_MAYBE = r"(?:maybe|perhaps|possibly|even|else|an?|also)"
_HEDGE = any_case(
    rf"""{_ANY}(?:["']?(?:[,.]? ?\(?(?:or|and/or|或者?)(?: {_MAYBE}){{0,2}} ?|,? {_MAYBE} |"""
    r",? (?:but|though|although) (?:it )?(?:could|might|may) (?:also |equally )?be )"
    rf"""["']?{_ANY}|(?: ?[/&=,和] ?|,? and (?:then )?|; (?=‹\+)| )["']?{_ANY}"""
    r"(?! (?:is|does|has|says|\w+s the)\b)|"
    rf",? (?:but|though|although|and) {_ANY} (?:is|could|might) (?:be )?(?:also|equally)\b)++"
)
_ENTRY = any_case(
    r"""(?:^|[:=(\[→]|->| -|\d\))[ "'❌]*‹(?:=|\.(?=.›\W*$))(.)›(?! (?:if|when|means)\b)"""
)
_DANGLING = any_case(rf"{_ANY},? ?(?:or|and|/)\Z")
_NEXT_QUESTION = any_case(
    r"(?:^|(?<=[.›:] )|(?<=\.))(?="
    r"(?:(?:next |new )?question|q|problem|input|human|user|instruction|问题) ?\d{0,3} ?:"
    r"|\[INST\]|the following are multiple)"
    r"|^(?=‹#A› \w.{0,200}\n(?:‹#.› \w.{0,200}\n){1,9}answer:)"
    r"|^(?=[^\n]{0,400}(?:\?\s(?:\w+:\s)?|\w\W{1,3}answer choices:\s)‹#A›)"
    r"|^(?=reference:(?:[^\n?]{0,400}\n){1,3}(?:which|does)\b)"
)
_SECOND_THOUGHT = any_case(
    r"(?:^|, |- |\.\.\.)(?:but |oh,? |no,? )?(?:wait|actually|hmm+|hold on|oops|sorry|correction)\b"
    r"|\b(?:up)?on (?:second thought|reflection|review|closer)"
    r"|\b(?:reconsider|re-?check|re-?evaluat|re-?read)"
)
_GOES_ON = any_case(r"\b(?:therefore|thus|hence|need|answer is(?! not))\b|^(?:so|then|next)\b|\d")
_RETRACTION = any_case(
    r"\b(?:I was wrong|(?:I made an?|my) (?:mistake|error)|scratch that|I take that back)\b"
    r"|\b(?:wait|no|actually),? (?:no\b|(?:that|this)(?:'s| is) (?:wrong|incorrect|not right))"
    r"|^(?:but |however, )?I (?:cannot|can't|am unable to) (?:decide|tell|determine|choose)"
)


def settle(marked: str, *, cut_off: bool, passing: str | None) -> Reading:
    """Read a text whose mentions of answers are marks. The answer is the character in the mark.

    `passing` is the answer that would let the judged text through: it needs proof, and no rival.
    """
    marked = _HEDGE.sub(_merge, marked)
    if cut_off:
        marked = _DANGLING.sub(mark(Form.NAMED, NOBODY), marked)
    # A model that runs on invents another question and answers that too.
    for part in _NEXT_QUESTION.split(marked):
        sentences = sentences_of(part)
        commitments = list(commitments_in(sentences))
        if any(map(_is_firm, commitments)):
            break
    if cut_off:
        last = len(sentences) - 1
        commitments = [each for each in commitments if _survives_cut(each, last)]
    if not commitments:
        return Reading(None, "cut off before an answer" if cut_off else "commits to no answer")
    said = [sentence for sentence, _ in sentences]
    reading = _strongest(commitments, said, cut_off, passing)
    if passing and reading.answer == passing and not proves_pass(said, passing):
        return Reading(None, "does not give its answer plainly")
    return reading


def _is_firm(commitment: Commitment) -> bool:
    firm = commitment.rank >= Rank.CONCLUDED or not commitment.quoted
    return firm and commitment.answer != NOBODY


def _merge(run: re.Match[str]) -> str:
    """Marks in a row are one answer said twice, or else a hedge."""
    return run[0][:4] if len(set(re.findall("(.)›", run[0]))) == 1 else mark(Form.NAMED, NOBODY)


def _survives_cut(given: Commitment, last: int) -> bool:
    """What was still being weighed, or could have gone on as another text, is not an answer."""
    if given.sentence == last and (given.quoted or (last and given.rank == Rank.ALONE)):
        return False
    return given.rank >= Rank.ALONE


def _strongest(
    commitments: list[Commitment], sentences: list[str], cut_off: bool, passing: str | None
) -> Reading:
    doubts = [n for n, each in enumerate(sentences) if _SECOND_THOUGHT.search(each)]
    commitments = _standing(commitments, doubts)
    chosen = max(reversed(commitments), key=_strength)
    if chosen.answer == NOBODY:
        return Reading(None, "names several answers, or none that was on offer")
    must_be_sole = chosen.answer == passing or " would " in sentences[chosen.sentence]
    since = max((doubt for doubt in doubts if doubt <= chosen.sentence), default=0)
    if (
        _has_rival(chosen, commitments, sentences)
        or _is_overtaken(chosen, commitments, sentences, doubts)
        or (must_be_sole and _is_opposed(chosen, commitments, sentences[since:]))
    ):
        return Reading(None, "gives conflicting answers")
    latest = max(each.sentence for each in commitments if each.answer == chosen.answer)
    rest = sentences[latest + 1 :]
    doubted = bool(doubts) and doubts[-1] > latest
    weak = chosen.rank <= Rank.ALONE
    if (
        (doubted and cut_off)
        or (doubted and chosen.answer == passing and objection("\n".join(sentences[doubts[-1] :])))
        or any(_RETRACTION.search(each) for each in rest)
        or ((doubted or weak) and any(rejects(each, chosen.answer) for each in rest))
    ):
        return Reading(None, "takes its answer back")
    if (
        chosen.quoted
        and Rank.ALONE != chosen.rank < Rank.STATED
        and any(map(_GOES_ON.search, rest))
    ):
        return Reading(None, "passes an option on its way to something else")
    return Reading(chosen.answer, _REASONS[chosen.rank], format_slip=True)


def _strength(commitment: Commitment) -> tuple[int, bool]:
    # Reasoning is full of the options' own words, so a quotation yields to any concluding letter.
    if not commitment.quoted:
        return commitment.rank, True
    cap = Rank.ENDORSED if commitment.rank == Rank.ALONE else Rank.CONCLUDED
    return min(commitment.rank, cap), False


def _standing(commitments: list[Commitment], doubts: list[int]) -> list[Commitment]:
    """Drop what came before a second thought, and hedges that were settled later."""
    firm = [each for each in commitments if each.rank > Rank.IMPLIED and each.answer != NOBODY]
    end = firm[-1].sentence if firm else -1
    settled = max((each.sentence for each in firm if each.rank >= Rank.CONCLUDED), default=-1)
    hopeful = [each for each in commitments if each.answer != NOBODY]
    if hopeful and doubts and hopeful[-1].sentence in doubts:
        end = hopeful[-1].sentence
    start = max((doubt for doubt in doubts if doubt <= end), default=0)
    return [
        each
        for each in commitments
        if each.sentence >= start and (each.answer != NOBODY or each.sentence >= settled)
    ]


def _has_rival(chosen: Commitment, commitments: list[Commitment], sentences: list[str]) -> bool:
    peers = [each for each in commitments if _strength(each) == _strength(chosen)]
    if chosen.rank in (Rank.CONCLUDED, Rank.STATED):
        # The last word stands, unless it directly follows its opposite, as in a copied template.
        brief = len(sentences[chosen.sentence]) < 30
        peers = [each for each in peers if each.sentence >= chosen.sentence - brief]
    return any(each.answer != chosen.answer for each in peers)


def _is_opposed(chosen: Commitment, commitments: list[Commitment], sentences: list[str]) -> bool:
    """Whether another answer is given firmly anywhere, or as an entry in a list of verdicts."""
    firm = {each.answer for each in commitments if each.rank >= Rank.CONCLUDED and not each.quoted}
    listed = {answer for sentence in sentences for answer in _ENTRY.findall(sentence)}
    return bool((firm | listed) - {chosen.answer})


def _is_overtaken(
    chosen: Commitment, commitments: list[Commitment], sentences: list[str], doubts: list[int]
) -> bool:
    """Whether a weaker commitment of another answer comes later, in a place where it matters."""
    doubt = next((each for each in doubts if each > chosen.sentence), len(sentences))
    beside = chosen.sentence + 1 if chosen.rank == Rank.ALONE else None
    return any(
        each.sentence >= doubt
        or (not each.quoted and each.rank in (Rank.CONCLUDED, Rank.ALONE))
        or (not each.quoted and each.sentence == beside and sentences[beside].startswith("‹"))
        for each in commitments
        if each.sentence > chosen.sentence and each.answer not in (chosen.answer, NOBODY)
    )
