"""What a column's name says about the labels that it may hold."""

import re

# A yes or a high grade in a column of these words is a right text.
_GOOD = frozenset(
    """accept acceptable accepted accuracy accurate agree agreed agreement agrees approved
    attributable consistency consistent correct correctness entailed entailment entails equal
    equivalent factual factuality factually faithful faithfulness good grounded groundedness match
    matched matches ok okay paraphrase pass passed passes passing right same success support
    supported supports true truthful valid verified""".split()  # noqa: SIM905
)
_LABEL = frozenset(
    """annotation annotations grade gold golden judgement judgment label labels outcome rating
    result score target truth verdict""".split()  # noqa: SIM905
)
_FILLER = frozenset(
    """answer binary claim data eval expected expert fact facts feedback final fully ground human
    input inputs is manual meta metadata my output outputs reference response review reviewer
    summary text user value was y""".split()  # noqa: SIM905
)
_BAD = re.compile(
    r"hallucin|fabricat|contradict|refut|wrong|error|fail|fault|flaw|flag|defect|mistake|problem"
    r"|issue|reject|violat|toxic|risk|sever|mis(?:match|lead)|\b(?:not?|non|bad|fake|false|lie)\b"
    rf"|\b(?:un|in|non|dis)(?:{'|'.join(sorted(_GOOD))})\b"
)
_BOOKKEEPING = re.compile(
    r"(?:^|\b)(?:unnamed 0|id|uuid|idx|index|row|number|at|date|time|timestamp|latency|duration"
    r"|ms|seconds|tokens|cost|model|url|language|question|query|prompt|input)$|^$"
)


def means_right(name: str) -> bool:
    """Whether a yes in this column is known to mark a right text. An unknown word may turn it."""
    for part in reversed(name.split(".")):
        words = set(_words(part).split())
        if not all(word.isdigit() for word in words - _GOOD - _LABEL - _FILLER):
            return False
        if words & _GOOD:
            break
    return True


def sounds_wrong(words: str) -> bool:
    return _BAD.search(_words(words)) is not None


def sounds_like_labels(name: str) -> bool:
    return sounds_wrong(name) or not (_GOOD | _LABEL).isdisjoint(_words(name).split())


def is_bookkeeping(name: str) -> bool:
    """An ID, a time, a cost or the like: numbers and short words that are no grades."""
    return _BOOKKEEPING.search(_words(name)) is not None and not sounds_like_labels(name)


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))
