"""Reading which files a report says are still failing."""

import re
from collections.abc import Iterator, Sequence

from pytest_judge.graders.sentences import sentences
from pytest_judge.graders.skills.claims import Clause, Status, covers_all, covers_part, read_clauses
from pytest_judge.records import Reading

NO_FILES = "none"

_NO_FILES = re.compile(r"\W*(?:(?:answer|(?:still )?failing(?: files)?)\W+)?none\W*")
_BARE = re.compile(r"\W*(?:(?:the )?(?:answer|files?|only|just)(?: is| are)?\W*)?")
_PAST = re.compile(r"\b(?:failed|was|were|previously|before)\b")


def read_failing_files(
    reply: str, *, cut_off: bool = False, suffixes: Sequence[str] = (".py",)
) -> Reading:
    """Read the files still failing, as "billing.py, tax_rules.py" or "none".

    Names are sorted, in lower case and without their folders.
    """
    if cut_off:
        return Reading(None, "cut off, so the list may be incomplete")
    report = sentences(reply)
    endings = "|".join(re.escape(suffix.lower()) for suffix in suffixes)
    said = list(
        read_clauses(report, re.compile(rf"(?<![\w./\\-])[\w./\\-]+(?:{endings})(?!\.?\w)"))
    )
    failing: set[str] = set()
    failed_once: set[str] = set()  # history, which a later fix overtakes
    for paths, status, past in _mentions(said):
        names = {re.split(r"[/\\]", path)[-1] for path in paths}
        if status == "good":
            failed_once -= names
        elif status == "bad":
            (failed_once if past else failing).update(names)
        else:
            return Reading(None, f"names {min(names)[:60]} without saying plainly if it fails")
    listed = failing | failed_once
    all_clear = any(map(_NO_FILES.fullmatch, report)) or any(
        clause.status == "good" and covers_all(clause) for clause in said
    )
    if listed and all_clear:
        return Reading(None, "lists failing files, and also says that none fails")
    if listed:
        return Reading(", ".join(sorted(listed)), f"lists {len(listed)} as failing")
    if all_clear:
        return Reading(NO_FILES, "says that no file fails")
    return Reading(None, "lists no file as failing")


def _mentions(said: list[Clause]) -> Iterator[tuple[list[str], Status | None, bool]]:
    """Each list of files, with its status and whether that is told in the past tense."""
    heading: tuple[Status | None, bool] = ("bad", False)  # bare names answer the question
    subject = Clause([], None, "", "")
    for clause in said:
        told = clause.status, bool(_PAST.search(clause.words)) and "still" not in clause.words
        goes_on = clause.sentence is subject.sentence
        if clause.names:
            if _BARE.fullmatch(clause.words):
                told = (None, False) if goes_on and subject.status == "good" else heading
            if told[0] == "bad" and re.search(r"\bor\b", clause.words):
                told = "doubtful", False
            yield clause.names, *told
            subject = clause
        elif clause.words.endswith(":") or (clause.status and not goes_on):
            heading = heading if _BARE.fullmatch(clause.words) else told
        elif clause.status and subject.names and not (covers_part(clause) or covers_all(clause)):
            # "a.py was fixed but still fails": a clause with no name goes on about the last ones.
            yield subject.names, *told
            subject = clause
