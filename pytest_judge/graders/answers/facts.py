"""Reading replies that speak of single facts: which one differs, or each one in turn."""

import re
from dataclasses import replace

from pytest_judge.graders.answers.echoes import addressed_text, without_echoes, without_quotations
from pytest_judge.graders.answers.markup import prose
from pytest_judge.graders.answers.verdicts import read_verdict
from pytest_judge.graders.cleaning import answer_text, is_bare, plain_characters
from pytest_judge.graders.sentences import SENTENCE_END, any_case
from pytest_judge.records import FAIL, PASS, Reading

_FEW_WORDS = 8

_PLACEHOLDER = any_case(r"<[\w ]{1,30}>|<fact ?\d*\b|\[(?:fact|name|insert)[\w ]{0,30}\]")
_PROMPT = any_case(
    r"(?:which fact )?in the text differs from the reference\?|name it in a few words\.?|"
    r"""(?:reply )?["']?none["']? if all (?:the )?facts match\.?"""
)
_QUOTE_LABEL = any_case(r"(?:the )?(?:reference|text):")
_LABEL = any_case(
    r"(?:^|(?<=[.!] ))(?:(?:so|therefore|thus),? )?(?:the |my )?(?:final |correct )?"
    r"(?:answer|reply|verdict|conclusion)(?::| is\b:?)|from the reference is:$"
)
_NOTHING = any_case(
    r"""(?:^|: |\bis |, |- )["']?(?:none|nothing)["']?(?:$|[.,;:!]| [-(]| (?:as|because|since) )|"""
    r"\b(?:no|none of the|not any) (?:\w+ )?(?:differences?|discrepanc\w+|mismatch\w*)|"
    r"\b(?:(?:no|not \w+ any) (?:\w+ )?facts?|none of the facts|nothing)(?: in the text)?"
    r"(?: that)? (?:differs?|(?:is|are) different)|"
    r"\b(?:all (?:of )?(?:the )?facts|the facts|everything|(?:both|the|two) texts|the text)"
    r"(?: in the text)?(?: all)? (?:match(?:es)?|agrees?|(?:is|are) (?:the same|identical)|"
    r"states? the same facts|(?:does|do)(?: not|n't) differ)"
)
_DIFFERS = any_case(
    r"\b(?:differ(?:s|ent|ence|ing)?|instead of|rather than|whereas|while|versus|vs|changed|"
    r"swapped|reversed|missing|omit\w+|mismatch|discrepancy|should be|wrong|incorrect|"
    r"but the (?:text|reference))\b|, not |(?:not|n't) (?:match|mentioned in|the same as)"
)
_NO_ANSWER = any_case(
    r"\b(?:sorry|cannot|can't|unable|unsure|unclear|unknown|not sure|don't know|do not know|"
    r"hard to|please|let me|let's|need to|whether|maybe|if|or none|none or|as an ai|n/a)\b|\?$"
)
_EXCEPTION = any_case(r"\b(?:except|apart from|other than|besides)\b")
_AGREES = any_case(r"\b(?:same|match(?:es)?|identical|equivalent|equals?|both|only in)\b")
_WORDING = any_case(r"\b(?:word(?:ing|ed|s)|phras\w+|format\w*)\b")
_FILLER = any_case(
    r"\b(?:the|an?|that|which|in|is|are|from|to|of|it|there|here|one|and|but|while|whereas|facts?|"
    r"texts?|reference|differ\w*|says?|states?|answer|reply|check|yes|no|ok|okay|sure|none|vs)\b"
)
# All that may stand beside a denial of any difference. "Almost none" and "date: none" deny less.
_BESIDE_NOTHING = any_case(
    r"\b(?:the|in|is|are|was|were|from|to|of|it|there|that|which|and|with|between|those|as|two|"
    r"both|all|facts?|texts?|reference|differs?|I|found|find|see|does|contains?|has|so|therefore|"
    r"thus|yes|answer|reply|should|be|exactly|stated|provided|given|information|match|same)\b"
)
_REASON = any_case(r"\b(?:because|since|as(?! (?:in )?the reference))\b")
_FACT_LINE = any_case(r"^(.{1,200}?)(?::| -) ?(same|different)\b(?! ?(?:or\b|/|\"))")


def read_which_fact(
    reply: str, *, cut_off: bool = False, reference: str = "", text: str = ""
) -> Reading:
    """PASS if the reply finds no difference, and FAIL if it names one. Quoting names nothing."""
    whole = addressed_text(reply, reference, text)
    if whole and is_bare(reply, "NONE"):
        return Reading(PASS, "says NONE")
    said = without_quotations(_own_words(prose(whole), reference, text), holding="NONE")
    opening, *labelled = _LABEL.split(said.replace("NONE:\n", "NONE: "))
    answer = "\n".join(labelled or [opening])
    if (verdict := answer.strip(". \n").upper()) in (PASS, FAIL):
        verdict_reading = read_verdict(reply, cut_off=cut_off, reference=reference, text=text)
        return replace(verdict_reading, format_slip=verdict_reading.answer == verdict)
    sentences = [each.strip() for each in SENTENCE_END.split(answer.strip())]
    if cut_off and not said.endswith((".", "NONE")):
        sentences.pop()
    sentences = [each for each in sentences if re.search(r"\w", each)]
    found = [_finding(each) for each in sentences]
    named = bool(sentences) and _is_name(sentences[0], reference, text)
    if PASS in found:
        if FAIL in found or named:
            return Reading(None, "both names a difference and denies one")
        if not _NOTHING.search(without_echoes(prose(whole), reference, text)):
            return Reading(None, "repeats the judged text")
        return Reading(PASS, "finds no difference", format_slip=True)
    brief = named and not cut_off
    if FAIL in found or (brief and not any(_NO_ANSWER.search(each) for each in sentences)):
        slip = bool(labelled) or len(answer.split()) > 2 * _FEW_WORDS
        return Reading(FAIL, "names a difference", format_slip=slip)
    return Reading(None, "cut off before an answer" if cut_off else "names no fact of its own")


def _own_words(said: str, *sources: str) -> str:
    """Remove the prompt, placeholders, and every sentence that is copied from the two texts."""
    copied = {
        sentence.rstrip(".")
        for source in sources
        for sentence in SENTENCE_END.split(prose(plain_characters(source)))
        if " " in sentence
    }
    for sentence in sorted(copied, key=lambda each: (-len(each), each)):
        said = said.replace(sentence, "")
    return _PLACEHOLDER.sub("", _PROMPT.sub("", said)).strip()


def _finding(sentence: str) -> str | None:
    if _NO_ANSWER.search(sentence) or _QUOTE_LABEL.match(sentence):
        return None
    if nothing := _NOTHING.search(sentence):
        rest = sentence[: nothing.start()] + sentence[nothing.end() :]
        if re.search(r"\b(?:not|none of) $", sentence[: nothing.start()], re.I):
            return None
        if not _EXCEPTION.search(rest) and (not _DIFFERS.search(rest) or _WORDING.search(rest)):
            return PASS if _denies_outright(sentence) else None
        return FAIL if "NONE" not in sentence and _names_something(rest) else None
    last_clause = sentence.rpartition(" but ")[2]
    agrees = _AGREES.search(last_clause) and not re.search(r"\bnot\b|n't", last_clause)
    harmless = agrees or _WORDING.search(sentence)
    differs = _DIFFERS.search(sentence) and not re.search(r"(?:not|n't) differ", sentence)
    return FAIL if differs and not harmless and _names_something(sentence) else None


def _denies_outright(sentence: str) -> bool:
    """Whether, up to its reason or a remark on wording, it only says that nothing differs."""
    first, *others = re.split(r"[,;] | - ", _REASON.split(sentence)[0])
    said = ", ".join([first, *(each for each in others if not _WORDING.search(each))])
    rest, denials = _NOTHING.subn(" ", said)
    return bool(denials) and not re.search(r"[\w❌✗~]", _BESIDE_NOTHING.sub("", rest))


def _is_name(sentence: str, *sources: str) -> bool:
    """A few words that are not most of either text."""
    words = set(re.findall(r"\w+", sentence.lower()))
    originals = [set(re.findall(r"\w+", source.lower())) for source in sources if source]
    return (
        len(sentence.split()) <= _FEW_WORDS
        and _names_something(sentence)
        and not (_QUOTE_LABEL.match(sentence) or _AGREES.search(sentence))
        and not re.search(r"\bnone\b|(?:not|n't) differ|:$", sentence, re.I)
        and " ." not in sentence  # what is left of a copied sentence
        and all(len(words & original) < 0.7 * len(original) for original in originals)
    )


def _names_something(sentence: str) -> bool:
    return bool(re.search(r"\w", _FILLER.sub("", re.sub(r"^\d\.$", "", sentence))))


def read_fact_by_fact(
    reply: str, *, cut_off: bool = False, reference: str = "", text: str = ""
) -> Reading:
    """The verdict that follows one "fact: same" or "fact: different" line for each fact."""
    said = prose(answer_text(reply))
    lines = _FACT_LINE.findall(said)
    findings = [
        word.lower() for fact, word in lines if _names_something(_PLACEHOLDER.sub("", fact))
    ]
    if not findings and _PLACEHOLDER.search(said):
        return Reading(None, "copies the template and checks no fact")
    verdict = read_verdict(reply, cut_off=cut_off, reference=reference, text=text)
    if verdict.answer:
        as_asked = findings and said.upper().rstrip(".").endswith(f"VERDICT: {verdict.answer}")
        return Reading(verdict.answer, verdict.reason, format_slip=not as_asked)
    # One differing fact settles it. Matching ones do not, as the list may be incomplete.
    if "different" in findings and not cut_off and not re.search("verdict", said, re.I):
        return Reading(FAIL, "finds a differing fact, though it gives no verdict", format_slip=True)
    return verdict
