"""What a text claims: its sentences, without citations and without those that say nothing."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pytest_judge.engines.classifier.words import points_back, sentences, terms

# The words in which an answer talks about itself, its sources and its reader.
CHATTER = terms(
    """sure certainly course hope help helpful happy glad let know any further other more question
    good luck enjoy please note thank feel free ask need anything else assistance answer unable
    cannot provide given based passage context information document text source mention state
    according specific explicitly step follow below above summary summarize conclusion overall
    therefore however additionally first second third finally next some several few brief briefly
    include"""
)

# "Paris." and "No." claim nothing without their question, which then joins the claim.
_BARE_WORDS = 5
_YES_OR_NO = re.compile(r"(?i)(?:yes|no|sure|certainly|of course)[.!]?")
# To such a question, "Sure!" is a yes, and so is a lead-in that repeats its words.
_ASKS_WHETHER = re.compile(
    r"(?i)\s*(?:is|are|was|were|am|do|does|did|has|have|can|could|may|must|should|will|would)\b"
    r"(?! you (?:please )?(?:tell|explain|summari[sz]e|describe|list|give|show|provide|help)\b)"
)

_FRAGMENT = re.compile(r"(?!\().*[^.!?]")  # neither a sentence nor an aside
_JOINED_CHARACTERS = 600  # more would leave no room for their evidence

# It announces a list. "Shipping is free:" and "Here is why it is free:" answer the question.
_LEAD_IN = re.compile(
    r"(?i)(?!.*(?:\b(?:why|reasons?|because|since|not|no|never|cannot|unable)\b|n['’]t))"
    r"(?=.*\b(?:here|follow|steps?\b|summar|(?:are|includes?):)).*:"
)
_COURTESY = re.compile(
    r"""(?ix)(?:
        (?:sure|certainly|of\ course)(?:,\ I(?:'d|\ can|\ would)\ (?:be\ happy\ to\ )?help
            (?:\ you)?(?:\ with\ that)?)?
      | I\ hope\ (?:this|that)(?:\ information)?\ (?:helps|is\ helpful)
      | (?:please\ )?(?:let\ me\ know|feel\ free\ to\ ask)\ if\ you\ (?:have|need)\ (?:any\ )?
            (?:(?:other|further|more)\ )?(?:questions|help|assistance|information|anything\ else)
      | good\ luck | enjoy | thank\ you | thanks
    )[.!]*"""
)
_SOURCE = (
    r"(?:the |these )?(?:(?:given|provided|above) )?(?:passages?|context|documents?|sources?"
    r"|text|information)(?: provided| given)?(?: in the (?:given |provided )?passages?)?"
    r"(?: \d(?:(?:,| and|, and| &) (?:passage )?\d){0,9})?"
)
_CITATION = re.compile(
    rf" ?[(\[](?:see |from |according to )?{_SOURCE}[)\]]|(?<=[ .\]])\[\d{{1,2}}\]"
    rf"|\b(?:based on|according to|as (?:stated |mentioned |described )?in) {_SOURCE}, "
    rf"|^{_SOURCE} (?:also )?(?:state|mention|say|note|explain|indicate)s? that ",
    re.I,
)


class Claim(NamedTuple):
    sentence: str  # as the text has it
    statement: str  # as the model reads it


def claims(text: str, question: str = "") -> list[Claim]:
    """At least one: a text that seems to claim nothing is judged whole."""
    asked, asks_whether = terms(question), bool(_ASKS_WHETHER.match(question))
    idle = CHATTER - asked if asks_whether else CHATTER | asked
    found = [Claim(sentence, _uncited(sentence)) for sentence in sentences(text)]
    kept = [
        claim
        for claim in found
        if (asks_whether and _YES_OR_NO.fullmatch(claim.statement))
        or not _says_nothing(claim.statement, idle)
    ] or [Claim(text, text)]
    is_alone = len(set(kept)) == 1 and is_bare(kept[0].statement)
    answers = [
        Claim(sentence, f'The answer to "{question}" is: {statement}')
        if question and (is_alone or _YES_OR_NO.fullmatch(statement))
        else Claim(sentence, statement)
        for sentence, statement in kept
    ]
    return list(dict.fromkeys([*answers, *_with_antecedents(kept), *_with_lead_ins(found, asked)]))


def is_bare(text: str) -> bool:
    return len(text.split(maxsplit=_BARE_WORDS)) <= _BARE_WORDS


def _with_antecedents(found: Iterable[Claim]) -> Iterator[Claim]:
    """Read alone, "She resigned" is supported by anyone's resignation."""
    named = None
    for claim in found:
        if not (named and points_back(claim.statement)):
            named = claim
        else:
            yield from _joined(named, claim)


def _with_lead_ins(found: Iterable[Claim], asked: frozenset[str]) -> Iterator[Claim]:
    """Read alone, "Shoes" is supported by any mention, whatever its list is a list of."""
    lead_in = None
    for claim in found:
        if claim.statement.endswith(":"):
            lead_in = None if _says_nothing(claim.statement, CHATTER - asked) else claim
        elif lead_in and is_bare(claim.statement) and _FRAGMENT.fullmatch(claim.statement):
            yield from _joined(lead_in, claim)


def _joined(first: Claim, second: Claim) -> Iterator[Claim]:
    if len(first.statement) + len(second.statement) <= _JOINED_CHARACTERS:
        yield Claim(f"{first.sentence} {second.sentence}", f"{first.statement} {second.statement}")


def _uncited(sentence: str) -> str:
    rest = _CITATION.sub("", sentence).strip()
    return sentence if rest == sentence else rest[:1].upper() + rest[1:]


def _says_nothing(sentence: str, idle: frozenset[str]) -> bool:
    """Narrow on purpose, since nothing checks a sentence that is left out."""
    is_lead_in = _LEAD_IN.fullmatch(sentence) and terms(sentence) <= idle
    return bool(is_lead_in or not sentence or _COURTESY.fullmatch(sentence))
