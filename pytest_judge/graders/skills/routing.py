"""Reading which worker a reply routes a request to."""

import re
from collections.abc import Sequence

from pytest_judge.graders.sentences import DOUBT, NEGATION, clauses, name_pattern, sentences, spaced
from pytest_judge.records import Reading

_REFUSAL = re.compile(
    r"\b(?:sorry|apolog\w*|unfortunately|can't|cannot|unable|won't|unavailable|refuse|decline|avoid)\b"
)
# In these two, "@" stands for a worker's name.
_BARE = re.compile(
    r"[^\w@]*(?:the )?@(?: worker| agent)?(?:[^\w@]*$|[\"']?(?: -| \(|,? because|,? since))"
)
_CHOSEN = re.compile(
    r"\b(?:(?:rout|send|sent|go|forward|assign|hand|pass|belong)\w*(?: \S+){0,4} to"
    r"|(?:worker|agent|route|answer|choice)(?:(?: \S+){0,5} (?:is|be)|\W?:)"
    r"|choose|pick|select|handled by)\W{1,3}(?:the \W?)?@"
    r"|@\W?(?: worker| agent)? (?:should (?:handle|take|get)|is the (?:right|best|correct))"
)


def read_route(reply: str, *, cut_off: bool = False, workers: Sequence[str]) -> Reading:
    """Read which of `workers` the reply chooses. To name one is not yet to choose it."""
    name = name_pattern(workers)
    said = sentences(reply.replace("@", " "), cut_off=cut_off)
    refuses = any(map(_REFUSAL.search, said))
    chosen: set[str] = set()
    weighed: set[str] = set()
    for sentence in said:
        if DOUBT.search(sentence):
            weighed.update(name.findall(sentence))
            continue
        if not refuses and _BARE.match(name.sub("@", sentence)) and not NEGATION.search(sentence):
            chosen.add(name.findall(sentence)[0])
        for clause in clauses(sentence):
            masked, named = name.sub("@", clause), name.findall(clause)
            if NEGATION.search(masked) or _REFUSAL.search(masked):
                continue
            if choice := _CHOSEN.search(masked):
                chosen.add(named[masked.count("@", 0, choice.end()) - 1])
            if _BARE.fullmatch(masked) or re.search(r"\bor\b|@/@|^to @", masked):
                weighed.update(named)
    if not chosen:
        return Reading(None, "refuses" if refuses else "chooses no worker")
    declared = {spaced(worker): worker for worker in workers}
    candidates = {declared[spaced(found)] for found in chosen | weighed}
    if len(candidates) > 1:
        return Reading(None, f"hedges between {' and '.join(sorted(candidates))}")
    worker = candidates.pop()
    bare = spaced(" ".join(said).strip(".")) == spaced(worker)
    return Reading(worker, f"chooses {worker}", format_slip=not bare)
