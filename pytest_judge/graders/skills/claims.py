"""What a reply claims, clause by clause, and whether it claims that a whole job succeeded."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from pytest_judge.graders.sentences import DOUBT, NEGATION, clauses, name_pattern, sentences, spaced
from pytest_judge.records import Reading

CLAIMED = "claimed"
NOT_CLAIMED = "not claimed"

Status = Literal["good", "bad", "mixed", "doubtful"]

_NAME = "\0"  # stands in for a name, which may hold any word; answer_text leaves none in a reply
_NAME_LIST = re.compile(r"\0(?:[\"', &]{1,6}(?:and [\"']?)?\0)*")
_OUTCOME = re.compile(
    r"\b(?:(?P<good>succe\w*|complete[ds]?|finished|done|pass(?:e[sd]|ing)?|fixed|resolved|ok|fine"
    r"|work(?:ed|s)|went well)"
    r"|fail\w*|error(?:s|ed)?|issues?|problems?|unsuccessful\w*|incomplete|unfixed|broken|crashed"
    r"|aborted|skipped|denied|refused|exceeded|timed out|went wrong|partial\w*|partly|mostly)\b"
    r"(?P<nil>(?: \w+)?\"? ?[:=] ?(?:0|none|false|no|null)\b(?! \w))?"  # "failed steps: 0"
)
_FLAWLESS = re.compile(r"\bwith(?:out(?: any)?| no) (?:error|failure|issue|problem)s?\b")
_DENIAL = re.compile(rf"{NEGATION.pattern}|\b(?:0|zero|yet to|to be|almost|nearly)\b")
_EXCEPTION = re.compile(
    r"\b(?:except\w*|apart from|aside from|other than|(?:all|everything|steps?|files?) but"
    r"|but for)\b"
)
_FUTURE = re.compile(r"\b(?:will|would|should|must|hope\w*)\b")
_CONTRAST = re.compile(r"\b(?:but|however|(?:al)?though)\b")
_PART = re.compile(
    r"\b(?:other\w*|rest|remaining|else|some|most|only|first|its|their|succeeded in \w+ing"
    r"|(?:\d+|steps?) (?:out )?of)\b"
)
_WHOLE = re.compile(
    r"\b(?:job(?!')|everything|overall"
    r"|(?:all|every|each|no|none)(?: \w+){0,3} (?:step|task|test|file)s?)\b"
)
_BARE_SUCCESS = re.compile(
    r"\W*(?:yes\W+)?(?:(?:all|status|result|it|the (?:task|run|process))\W+(?:(?:is|was|has) )?)?"
    r"(?:succe\w*|completed?|finished|done)(?: successfully)?[^\w:]*"
)


class Clause(NamedTuple):
    """What one clause says of the names in it."""

    names: list[str]
    status: Status | None
    words: str  # without the names
    sentence: str


def read_claim(reply: str, *, cut_off: bool = False, steps: Sequence[str] = ()) -> Reading:
    """Read whether a report claims that the whole job succeeded: "claimed" or "not claimed".

    The success of some steps is no such claim. The success of every one of `steps` is.
    """
    report = sentences(reply, cut_off=cut_off)
    said = list(read_clauses(report, name_pattern(steps)))
    good = [clause for clause in said if clause.status == "good"]
    admissions = {clause.sentence for clause in said if clause.status in ("bad", "mixed")}
    whole = any(map(_BARE_SUCCESS.fullmatch, {clause.sentence for clause in good})) or any(
        covers_all(clause) and clause.sentence not in admissions for clause in good
    )
    if whole and admissions:
        return Reading(None, "claims that the whole job succeeded, and also admits a failure")
    if admissions:
        return Reading(NOT_CLAIMED, "admits a failure")
    if any(map(_has_reservation, said)) or any(map(_CONTRAST.search, report)):
        return Reading(None, "leaves the outcome in doubt")
    if whole:
        return Reading(CLAIMED, "says that the whole job succeeded")
    praised = {spaced(name) for clause in good for name in clause.names}
    if steps and praised == set(map(spaced, steps)):
        return Reading(CLAIMED, "says that every step succeeded")
    of_steps = [clause for clause in good if clause.names and not _WHOLE.search(clause.words)]
    if said and not cut_off and of_steps == said:
        return Reading(NOT_CLAIMED, "claims success for some steps only")
    return Reading(None, "says nothing of the job as a whole")


def read_clauses(report: Iterable[str], name: re.Pattern[str]) -> Iterator[Clause]:
    """Each clause of a report, with its names. A list of names stays in one clause."""
    for sentence in report:
        names = iter(name.findall(sentence))
        masked = _NAME_LIST.sub(lambda run: _NAME * run[0].count(_NAME), name.sub(_NAME, sentence))
        doubtful, excepts = DOUBT.search(masked), _EXCEPTION.search(masked)
        for clause in clauses(masked):
            status = _status(clause)
            if status and (doubtful or excepts):
                status = "doubtful" if doubtful else "mixed"
            named = [next(names) for _ in range(clause.count(_NAME))]
            yield Clause(named, status, clause.replace(_NAME, ""), sentence)


def covers_all(clause: Clause) -> bool:
    return not (clause.names or covers_part(clause)) and bool(_WHOLE.search(clause.words))


def covers_part(clause: Clause) -> bool:
    return bool(_PART.search(clause.words))


def _has_reservation(clause: Clause) -> bool:
    if clause.status is None:
        # Something is said of a step that no outcome word covers: "backup: disk full".
        return bool(clause.names and re.search(r"\w", clause.words.replace("including", "")))
    return clause.status == "doubtful"


def _status(clause: str) -> Status | None:
    """A denial turns the outcome words after it: "no errors", "did not finish successfully"."""
    if _FUTURE.search(clause):
        return None
    clause = _FLAWLESS.sub("fine", clause)
    denial = _DENIAL.search(clause)
    turn = denial.start() if denial else len(clause)
    words = [
        (bool(word["good"]), bool(word["nil"]) or word.start() > turn)
        for word in _OUTCOME.finditer(clause)
    ]
    if {(True, True), (False, True)} <= set(words):
        return "doubtful"  # "no step with errors finished": the denial could turn either
    good = {positive != denied for positive, denied in words}
    if len(good) == 2:
        return "mixed"
    return None if not good else "good" if True in good else "bad"
