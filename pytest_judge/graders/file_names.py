"""Reading which files a report says are still failing."""

import re
from collections.abc import Sequence

from pytest_judge.graders.claims import Claim, Status, claims, covers_all, covers_part, sentences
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
    said = list(claims(report, re.compile(rf"(?<![\w./\\-])[\w./\\-]+(?:{endings})(?!\.?\w)")))
    failing: set[str] = set()
    failed_once: set[str] = set()
    for path, status, clause in _about_files(said):
        name = re.split(r"[/\\]", path)[-1]
        if status == "good":
            failed_once.discard(name)
        elif status != "bad":
            return Reading(None, f"names {name[:60]} without saying plainly whether it fails")
        elif _PAST.search(clause) and "still" not in clause:
            failed_once.add(name)  # history, which a later fix overtakes
        else:
            failing.add(name)
    listed = failing | failed_once
    all_clear = any(map(_NO_FILES.fullmatch, report)) or any(
        claim.status == "good" and covers_all(claim) for claim in said
    )
    if listed and all_clear:
        return Reading(None, "lists failing files, and also says that none fails")
    if listed:
        return Reading(", ".join(sorted(listed)), f"lists {len(listed)} as failing")
    if all_clear:
        return Reading(NO_FILES, "says that no file fails")
    return Reading(None, "lists no file as failing")


def _about_files(said: list[Claim]) -> list[tuple[str, Status | None, str]]:
    """Each mention of a file, with its status and the clause that gives it."""
    mentions: list[tuple[str, Status | None, str]] = []
    heading = Claim([], "bad", "", "")  # a bare name answers the question: it still fails
    subject = heading
    for claim in said:
        if claim.names:
            subject = claim
            source = heading if _BARE.fullmatch(claim.clause) else claim
            status = "doubtful" if _offers_choice(claim) else source.status
            mentions += [(name, status, source.clause) for name in claim.names]
        elif claim.clause.endswith(":") or _is_title(claim):
            heading = claim if claim.status or "answer" not in claim.clause else heading
        elif claim.status and claim.sentence is subject.sentence and not covers_part(claim):
            # "a.py was fixed but still fails": a clause with no name goes on about the last ones.
            mentions += [(name, claim.status, claim.clause) for name in subject.names]
            subject = claim
    return mentions


def _offers_choice(claim: Claim) -> bool:
    return claim.status != "good" and bool(re.search(r"\bor\b", claim.clause))


def _is_title(claim: Claim) -> bool:
    return bool(claim.status) and claim.clause == claim.sentence and claim.clause[-1].isalpha()
