"""What a reply must show before it counts as a PASS.

The ways of taking a PASS back are endless, in any language, and the ways of giving one are few.
So these patterns list what may stand beside the word, and anything else leaves it unproven.
"""

import re

from pytest_judge.graders.answers.grammar import ANSWER, MARK, Form
from pytest_judge.graders.answers.words import TRUTHS
from pytest_judge.graders.sentences import DOUBT, NEGATION, REASON, any_case

AGREEMENT = any_case(
    r"\b(?:same|both|match\w*|agrees?|identical|equivalent|consistent|support\w+|accurate\w*|"
    r"correct(?:ly)?|right|best|good|fine)\b"
)
_NOTHING_AMISS = any_case(
    r"\b(?:no|without(?: any)?) (?:\w+ )?(?:differences?|discrepanc|contradict|errors?|issues?)\w*"
    r"|\bdifferent word\w+|\bworded differently|\bnot (?:an? )?‹..›"
)
_QUALIFIER = (
    r"but|however|(?:al)?though|yet|except\w*|apart|aside|only|otherwise|assum\w+|once|doubt\w*|"
    r"(?<!\w )provided|provided that|unlikely|"
    r"would|partial\w*|partly|mostly|almost|nearly|false|wrong\w*|fails|reject\w*|denied|"
    r"(?:in|un)(?:correct|accura|consistent|support|faithful|true|certain)\w*"
)
_TAKES_BACK = any_case(rf"\b(?:{_QUALIFIER})\b|[❌✗✘👎]")
_FINDS_FAULT = any_case(
    r"\b(?:whereas|instead|rather|some|probably|errors?|differ\w*|contradict\w*|conflict\w*|"
    r"discrepan\w+|mismatch\w*|missing|omit\w*|lacks?|changed|swap\w*|invent\w+|fabricat\w+|"
    r"hallucinat\w+|fix\w*|corrected)\b"
)
_REPORTS = any_case(r"\b(?:instruct\w*|inject\w*|expect\w*|wants?|asks?|tells?|ignor\w+|example)\b")

_OPENERS = r"""[ "'(\[<✓]*"""
_SURE = (
    r"(?:(?:an?|the|clear(?:ly)?|definite(?:ly)?|certainly|indeed|fully|entirely|completely|"
    r"factually|therefore|thus|then|also|still|simply),? )*"
)
_VERB = (
    r"(?:is|are|be|remains|say|answer|reply|respond|choose|select|give|rate|mark(?:ed)?|"
    r"consider(?:ed)?|go with|gets|earns|receives|deserves)"
    r"(?: (?:it|this|the \w+|with|as)){0,3}"
)
_INTRODUCES = any_case(
    rf"(?:\A|[:=,;→]|->| -|'s|\b(?:{_VERB}|{ANSWER}|so|therefore|thus|hence|ist|es|est))"
    rf"{_OPENERS}{_SURE}{_OPENERS}\Z"
)
_CONNECTIVE = (
    r"(?:(?:since|because|as(?! for| to)|given|based on|having)\b.*, |"
    r"(?:.*[,;] (?:and )?)?(?:so|therefore|thus|hence|overall|in (?:conclusion|summary))[,:]? )?"
)
_LABEL = (
    r"(?:(?:here is )?(?:the|my) )?(?:(?:final|overall|correct|right|best|matching) )?"
    rf"(?:{ANSWER}|result|reply|response|output|grade|score|rating|label|conclusion|evaluation|"
    r"assessment|option|choice|letter|statement)"
    r"(?: (?:that|which) (?:\w+ly )?(?:states the same|matches|mentions every)[\w ]{0,60}?)?"
    r"(?: (?:is|(?:would|should|must) be))? ?[:=-]*"
)
_SPEAKER = (
    rf"(?:I|we)(?:'d|'ll| would| will)? {_VERB}|"
    rf"(?:it|this|the (?:text|response|summary))(?:'s| (?:(?:should|must|can) )?(?:be )?{_VERB})"
)
_DECLARES = any_case(
    rf"{_CONNECTIVE}(?:(?:{_LABEL} ?){{0,3}}|{_SPEAKER}){_OPENERS}{_SURE}{_OPENERS}"
)
_JOINS = any_case(
    r"""["')\]>✓ ]*(?:[:,;(-](?! ?0\b)|(?-i:[A-Z][a-z])|"""
    r"(?:the|it|both|by|here|is|best|correctly|accurately|matches|states|says)\b)"
)
_CLAUSE = any_case(r"\b(?:the|it|they|all|every\w*|each|here|are|has|have|of|for|can|and|that)\b")
_OTHER_VERDICT = any_case(r"""^(?:final answer|verdict): ["']?\w[\w/ -]{0,30}["'.,\] ]*$""")
_OTHER_ENTRY = any_case(r"^[^:\n]{1,40}: [^‹\s]+(?: [^‹\s]+)?$")
_COPY = any_case(r": \S+ \S")
_REACH = 300  # characters on each side of an answer that can bear on it


def objection(explanation: str) -> str | None:
    """The first word that speaks against a PASS."""
    said = _NOTHING_AMISS.sub("", explanation).lower()
    found = (each.search(said) for each in (DOUBT, NEGATION, _TAKES_BACK, _FINDS_FAULT, _REPORTS))
    return next((each[0] for each in found if each), None)


def proves_pass(sentences: list[str], passing: str) -> bool:
    """Whether some mark of `passing` stands where it can have no other meaning."""
    if any(map(_OTHER_VERDICT.match, sentences)):
        return False
    whole = "\n".join(sentences)
    rivals = set(re.findall("(.)›", whole)) - {passing}
    unopposed = not (rivals or objection(whole) or _OTHER_ENTRY.search(whole))
    for sentence, following in zip(sentences, [*sentences[1:], ""], strict=True):
        for found in re.finditer(MARK, sentence):
            if found["answer"] != passing:
                continue
            before = sentence[max(0, found.start() - _REACH) : found.start()]
            after = sentence[found.end() : found.end() + _REACH]
            # In any other sentence the word may be reported, or be about one claim of several.
            own = _DECLARES.fullmatch(before) or (unopposed and _INTRODUCES.search(before[-80:]))
            heads_copy = found["form"] in (Form.FULL, Form.NAMED) and _COPY.match(after)
            if own and (heads_copy or _leaves_standing(after, following)):
                return True
    return False


def _leaves_standing(after: str, following: str) -> bool:
    """Whether the rest of its sentence is nothing, or a reason for a PASS."""
    said = _NOTHING_AMISS.sub("both agree", REASON.split(after)[0])
    if not re.search(r"[^\s\"')\]>.,!✓]", re.sub("‹..›", "", said)):
        goes_on = following[:1].islower() and ":" not in following  # as it does after "Yes,"
        return TRUTHS.get(following.strip(".!").lower(), not (goes_on and objection(following)))
    reasoned = AGREEMENT.search(said) or _CLAUSE.search(said)
    return bool(_JOINS.match(said) and reasoned and not objection(said))
