"""The statements in which a reply commits to an answer, each with its rank.

A reader first replaces every mention of an answer by a mark, such as ‹!B› for "option B", so that
one grammar serves letters and verdicts alike. Cleaning removes these brackets from replies.
"""

import re
from collections import deque
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

# How an answer was mentioned.
WORD = "="  # "PASS"
NAMED = "!"  # "(B)", "option B"
FULL = "+"  # "(B) zinc"
BARE = "."  # "B", which could also be a vitamin
QUOTED = "~"  # by its text or its meaning
LISTED = "#"  # as one entry in a list of the options
NOBODY = "?"  # in place of an answer: two at once, none at all, or one that was not on offer

MARK = r"‹(?P<form>.)(?P<answer>.)›"
CLAUSE_END = r"""(?=["')\]]* ?(?:$|\n|[,;:!?(✓]|\.(?!\w)|- )| (?:because|since|as)\b)"""


class Rank(IntEnum):
    IMPLIED = 1
    ENDORSED = 2
    CONCLUDED = 3
    ALONE = 4
    STATED = 5
    FINAL = 6


class Statement(NamedTuple):
    rank: Rank
    answer: str
    quoted: bool
    sentence: int


class Sentence(NamedTuple):
    text: str
    opens_line: bool


def mark(form: str, answer: str) -> str:
    return f"‹{form}{answer}›"


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I | re.M)


_BEST = (
    r"(?:correct|right|best|closest|nearest|matching|final|only|appropriate|better|"
    r"most \w+(?: \w+)?)"
)
_ANSWER = r"(?:answer|verdict|judge?ment|decision|antwort|respuesta|réponse|resposta|risposta)"
_OPTION = r"(?:answer|option|choice|letter|one|match|response|statement|selection|fit|solution)"
_ADVERB = r"(?:(?:\w+ly|therefore|thus|then|indeed|still|also|now|most|again),? ){0,3}"
_IS = (
    r"(?:\b(?:is|are|was|remains|becomes|ist|es|est|(?:would|should|must|will|might|to) "
    rf"{_ADVERB}be)\b|'s\b|[:=→]|->| -)"
)
_THEN = rf"""[ :,"'(\[✓-]{{0,8}}{_ADVERB}(?:an? |the |that |in )?["'(\[]?{MARK}"""
_ABOUT = r"(?: (?:to|for|that|which|here|among|from|of|in|based|given|with|is)\b[^‹:]{0,160}?)?"
_APPROVES = (
    r"(?:(?:best|correctly|accurately|most \w+ly) \w+|(?:match|fit)(?:es|s)?(?! only)\b|"
    r"(?:state|say|ha|give|convey|express|contain|keep|preserve)e?s (?:exactly )?(?:all )?the same)"
)

# For each mark, the first form that fits gives its rank.
_FORMS = [
    (Rank.FINAL, rf"\b(?:final|overall)(?: \w+){{0,2}}?{_ABOUT},? ?{_ADVERB}{_IS}{_THEN}"),
    (Rank.STATED, rf"\b{_ANSWER}(?: \w+)??{_ABOUT},? ?{_ADVERB}{_IS}{_THEN}"),
    (Rank.STATED, rf"(?:^|\bcorrect |\bthe )(?:{_ANSWER}|choose|select) {MARK}{CLAUSE_END}"),
    (Rank.STATED, rf"\b(?:my|{_BEST})(?: \w+)? (?:{_OPTION}|guess|pick){_ABOUT} ?{_IS}{_THEN}"),
    (Rank.STATED, rf"\b{_OPTION} (?:that|which) {_APPROVES}[^‹]{{0,160}}?{_IS}{_THEN}"),
    (
        Rank.STATED,
        rf"(?:\b(?:I|we)(?:'d|'ll|'m| am| would| will| must| should| have to)? {_ADVERB}"
        r"(?:choose|chose|pick|select|say|answer|reply|respond|vote|go|going|lean|rate|mark|give)"
        rf"(?: (?:with|for|towards?|it|this|the \w+|as)){{0,3}}){_THEN}{CLAUSE_END}",
    ),
    (
        Rank.STATED,
        rf"{MARK}[\"'),:]* (?:(?:which )?(?:is|would be|must be|as|(?:seems|appears)"
        r"(?: to be)?) )?"
        rf"{_ADVERB}(?:the|my|our) (?:(?:{_BEST} ){{1,2}}(?:answer|option|choice)|{_ANSWER})\b"
        r"(?! is|:)",
    ),
    (
        Rank.STATED,
        r"(?:答案|正确的?选项|正確的?選項|[故应應以此][选選][择擇]?|正解|答え|답은|ответ)"
        rf"[应應该該是为為选選项項は :\"-]{{0,8}}{MARK}",
    ),
    (
        Rank.ALONE,
        r"^(?:my |the )?(?:choice|option|letter|selection|selected|result|conclusion|output|label|"
        rf"grade|rating|evaluation|assessment|response|reply|status|solution) ?{_IS}{_THEN}"
        + CLAUSE_END,
    ),
    (
        Rank.CONCLUDED,
        r"\b(?:correspond(?:s|ing)? (?:to|with)|match(?:es|ing)|closest to|aligns with|"
        rf"leaves(?: us with)?|leaving|left with|points to|which is|(?:closest|nearest) is|"
        rf"it (?:must|should|has to) be){_THEN}" + CLAUSE_END,
    ),
    (
        Rank.ENDORSED,
        rf"{MARK}[\"'),:-]* (?:- )?{_ADVERB}(?:{_APPROVES}|(?:is|seems|looks|appears|would be)"
        rf"(?: to be)? {_ADVERB}(?:(?:correct|right|true|accurate|better|best|closest)\b|"
        rf"the (?:{_BEST}|one|same)\b|an? (?:\w+ )?match))",
    ),
    (Rank.ENDORSED, rf"{MARK}[^‹]{{0,160}}?(?:[-:(] ?(?:correct|this is correct)\b(?! \w)|✓)"),
    (Rank.ENDORSED, rf"{MARK}(?:选项|選項)?是?正[确確]"),
    (Rank.IMPLIED, rf"(?:{_IS}|\b(?:so|therefore|thus|hence|as|gets|earns)\b){_THEN}{CLAUSE_END}"),
    (Rank.IMPLIED, rf"(?:^|(?<=[ (\"]))(?=‹[=!~+]){MARK}(?:[\"').!]*$|,? (?:is|are) the )"),
    (Rank.IMPLIED, rf"(?=‹\+){MARK}"),
]
_RULES = [(rank, _words(pattern)) for rank, pattern in _FORMS]

_SENTENCE_BREAK = re.compile(r"""(?<=[.!?]) (?!\d)|(?<=[.!?]["']) """)
_INTRODUCTION = _words(rf"(:|\bis|\bbe)\n|^((?:final |correct )?{_ANSWER}|conclusion)\n(?=‹)")
_ALONE = _words(rf"""["'(\[✓❌<]* ?{_ADVERB}["(]?{MARK}["')\]>.!✓❌ ]*$""")
_OPENS = _words(
    rf"""["'(\[✓❌]* ?{MARK}(?:{CLAUSE_END}|(?<=‹[=!].›) (?-i:(?![a-z])|(?=the |it |both )))"""
)
_PRONOUN = _words(
    r"(?:yes, )?(?:this|that|it)(?: (?:option|one|choice|statement))?(?= )|(?=correct[.!]?$)"
)
_CONCLUDES = _words(r"\b(?:so|therefore|thus|hence|consequently|in (?:conclusion|summary))\b")
_NEW_CLAUSE = _words(r"\b(?:so|therefore|thus|hence|but|however|and the|which)\b|;")
_PAUSE = _words(r", |→|->|\b(?:because|since|as)\b")
_CONDITION = _words(
    r"\b(?:if(?! I had to| forced| we (?:consider|look|compare|assume|use))|unless|suppose|otherwise|had the)\b"
)
_NOT_OWN = _words(
    r"\b(?:whether|at first|initially|tempt\w+|(?:might|may|could) (?:think|say|argue|assume)|"
    r"(?:previous|earlier|initial|original|first|wrong|incorrect|example) (?:answer|verdict)|"
    r"format|for example)\b|"
    r"(?:\bnot|n't|cannot) (?:\w+ )?(?:sure|certain|think|believe|mean|say|conclude|confirm)\b|"
    r"""\b(?:says?|said|claims?|reads|contains|includes|asks|write|instruct\w+)\b[^"]*"[^"]*$|"""
    r"^(?:the )?(?:reference|text|text to check):"
)
_REJECTS_BEFORE = _words(
    r"(?:\b(?:not|never|neither|nor|than|unlike|except|instead of|out|eliminat\w+|exclud\w+)|"
    r"""n't|不是|不选|排除)(?: (?:be|an?|the|choose|pick|select|with))*[ :"'(]*$"""
)
_REJECTS_AFTER = _words(
    r"""["')]*(?:,? (?:which|this))?[ :(-]*(?:(?:is|are|would be|seems) (?:\w+ly |also )?)?"""
    r"(?:wrong|incorrect|ruled out|eliminated|a distractor)\b|"
    r"""["'):]* (?:(?:is|does|would|can) ?(?:not|n't)|if|when|unless|only if|means)\b|"""
    r" ?(?:不|错|錯)"
)
_RESERVATION = _words(r"\b(?:but|except|however|although|too|also|partially|partly)\b")
_NEGATIVE = _words(
    r"\b(?:not|no|never|cannot|unable|sorry|unsure|wrong|incorrect|differs?|different|changes|"
    r"swaps|fails|less|says?|another|other|might|may|could|either|consider|check|look|reply|let)\b|n't"
)


def sentences_of(text: str) -> list[Sentence]:
    """The sentences of `text`. A line such as "Answer:" joins the line below it."""
    joined = _INTRODUCTION.sub(r"\1\2: ", text).replace("::", ":")
    lines = (_SENTENCE_BREAK.split(line) for line in joined.split("\n"))
    return [Sentence(each, not place) for line in lines for place, each in enumerate(line) if each]


def statements_in(sentences: list[Sentence]) -> Iterator[Statement]:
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
        for rank, found in _ranked(sentence, first=first, last=last, opens_line=opens_line):
            yield Statement(rank, found["answer"], found["form"] == QUOTED, number)


def rejects(sentence: str, answer: str) -> bool:
    """Whether the sentence calls this answer wrong."""
    marks = (found for found in re.finditer(MARK, sentence) if found["answer"] == answer)
    return any(_REJECTS_AFTER.match(sentence, found.end()) for found in marks)


def _ranked(
    sentence: str, *, first: bool, last: bool, opens_line: bool
) -> Iterator[tuple[Rank, re.Match[str]]]:
    if alone := _ALONE.match(sentence):
        if alone["form"] in (WORD, NAMED, FULL) or (
            alone["form"] != LISTED and (last or opens_line)
        ):
            yield Rank.ALONE if first or last else Rank.ENDORSED, alone
        return
    best: dict[int, tuple[Rank, re.Match[str]]] = {}
    opens = _OPENS.match(sentence) if opens_line else None
    opening = Rank.ALONE if first else Rank.IMPLIED
    candidates = [(opening, opens)] if opens and opens["form"] != QUOTED else []
    for rank, rule in _RULES:  # of a run-on sentence, only the end is weighed
        candidates += [(rank, found) for found in deque(rule.finditer(sentence), maxlen=4)]
    for rank, found in candidates:
        place = found.start("form")
        if (weight := _weigh(rank, found)) and (place not in best or weight > best[place][0]):
            best[place] = weight, found
    yield from (best[place] for place in sorted(best))


def _weigh(rank: Rank, found: re.Match[str]) -> Rank | None:
    """The rank of a form in its context: none if it is supposed, reported or rejected."""
    start, end = found.start("form") - 1, found.end("answer") + 1
    before, after = found.string[max(0, start - 240) : start], found.string[end : end + 120]
    if found["form"] == WORD and after.startswith((":", " -", " (")):
        after = ""  # in "FAIL: wrong day", it is the day that is wrong
    clause = _NEW_CLAUSE.split(before)[-1]
    concludes = _CONCLUDES.search(before)
    supposed = _CONDITION.search(clause) and (not concludes or "would" in clause)
    leads = found.start() == start and rank != Rank.ALONE and rank != Rank.IMPLIED
    if (
        supposed
        or (found["form"] == LISTED and not leads)
        or _NOT_OWN.search(clause)
        or _REJECTS_BEFORE.search(clause[-40:])
        or _REJECTS_AFTER.match(after)
        or (rank <= Rank.ENDORSED and _RESERVATION.search(after))
    ):
        return None
    if rank == Rank.IMPLIED:
        # "The one that is not a metal is (B) neon" answers a question that asks for the odd one.
        excused = concludes or (found["form"] == FULL and clause.endswith(" is "))
        lead, trail = "" if excused else _PAUSE.split(clause)[-1], _PAUSE.split(after)[0]
        if _NEGATIVE.search(f"{lead} {trail}"):
            return None
    return Rank.CONCLUDED if concludes and rank <= Rank.ENDORSED else rank
