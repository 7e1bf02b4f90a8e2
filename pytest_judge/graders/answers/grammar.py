"""The forms of words in which a reply gives an answer.

A reader first replaces every mention of an answer by a mark, such as ‹!B› for "option B", so that
one grammar serves letters and verdicts alike. Cleaning removes these brackets from replies.
"""

from enum import IntEnum, StrEnum

from pytest_judge.graders.sentences import any_case

NOBODY = "?"  # in place of an answer: two at once, none at all, or one that was not on offer
MARK = r"‹(?P<form>.)(?P<answer>.)›"
CLAUSE_END = (
    r"""(?=["')\]>]* ?(?:$|\n|[,;:!?(✓❌]|\.(?-i:(?![a-z\d]))|- |\b(?:because|since|as|here)\b))"""
)
_QUALIFIER = r"\b(?:but|except|however|although|if|whether|apart)\b"
UNQUALIFIED = rf"(?![^\n]{{0,300}}{_QUALIFIER})"
# "Yes, gift cards can be refunded" answers the customer, and not the question put to the judge.
_ABOUT_THE_CHECK = (
    r"\b(?:texts?|reference|facts?|answer|candidate|response|statements?|claims?|summary|same|"
    r"correct|true|match\w*|consistent|supported|(?:it|they) (?:is|are|does|do)(?! \w))\b"
)
# A plain yes that the rest of its line does not take back, or a plain no (group 1) that its
# sentence does not: "No. It says X, but the reference says Y" only explains.
_YES_OR_NO = any_case(
    r"(?:\A|(?<=answer: )|(?<=answer is ))"
    rf"(?:yes(?!,(?![^.\n]{{0,200}}{_ABOUT_THE_CHECK}))"
    rf"(?![^\n]{{0,200}}(?:differ|\bnot\b)){UNQUALIFIED}|"
    r"(no)(?!, (?:\w+ ){1,3}(?:no diff|(?:are|is) the same))"
    rf"(?![^.\n]{{0,300}}(?:\. )?{_QUALIFIER}))"
    r"(?:$|[.,!](?! (?:I|sorry)\b)|(?= it (?:is|does)\b))"
)


class Form(StrEnum):
    """How an answer was mentioned."""

    WORD = "="  # "PASS"
    NAMED = "!"  # "(B)", "option B"
    FULL = "+"  # "(B) zinc"
    BARE = "."  # "B", which could also be a vitamin
    QUOTED = "~"  # by its text or its meaning
    LISTED = "#"  # as one entry in a list of the options


class Rank(IntEnum):
    IMPLIED = 1
    ENDORSED = 2
    CONCLUDED = 3
    ALONE = 4
    STATED = 5
    FINAL = 6


def mark(form: Form, answer: str) -> str:
    return f"‹{form}{answer}›"


def mark_yes_or_no(text: str, yes: str, no: str) -> str:
    return _YES_OR_NO.sub(lambda said: mark(Form.QUOTED, no if said[1] else yes) + ".", text)


_BEST = (
    r"(?:correct|right|best|closest|nearest|matching|final|only|appropriate|better|"
    r"most \w+(?: \w+)?)"
)
ANSWER = r"(?:answer|verdict|judge?ment|decision|antwort|respuesta|réponse|resposta|risposta)"
_OPTION = r"(?:answer|option|choice|letter|one|match|response|statement|selection|fit|solution)"
ADVERB = r"(?:(?:\w+ly|therefore|thus|then|indeed|still|also|now|most|again),? ){0,3}"
_IS = (
    r"(?:\b(?:is|are|was|remains|becomes|ist|es|est|(?:would|should|must|will|might|may|could|to) "
    rf"{ADVERB}be)\b|'s\b|[:=→]|->| -)"
)
_THEN = rf"""[ :,"'(\[✓-]{{0,8}}{ADVERB}(?:an? |the |that |in |la )?["'(\[<]?{MARK}"""
_ABOUT = r"(?: (?:to|for|that|which|here|among|from|of|in|based|given|with|is)\b[^‹:]{0,160}?)?"
_APPROVES = (
    r"(?:(?:best|correctly|accurately|most \w+ly) \w+|makes (?:the most|more) sense|"
    r"(?:match|fit)(?:es|s)?(?! only)\b|"
    r"(?:state|say|ha|give|convey|express|contain|keep|preserve)e?s (?:exactly )?(?:all )?the same)"
)

# A mark takes the highest rank among the rules that fit it.
RULES = {
    Rank.FINAL: [
        # Final answer: B
        rf"\b(?:final|overall)(?:(?: \w+)? (?:{ANSWER}|choice|result|grade){_ABOUT})?,? ?"
        rf"{ADVERB}{_IS}{_THEN}",
    ],
    Rank.STATED: [
        # The answer to this question is B
        rf"\b{ANSWER}(?: \w+)??{_ABOUT},? ?{ADVERB}{_IS}{_THEN}",
        # Choose B
        rf"(?:^|\bcorrect |\bthe )(?:{ANSWER}|choose|select) {MARK}(?!:){CLAUSE_END}",
        # The best option is B
        rf"\b(?:my|{_BEST})(?: \w+)? (?:{_OPTION}|guess|pick){_ABOUT} ?{_IS}{_THEN}",
        # The option that matches is B
        rf"\b{_OPTION} (?:that|which) {_APPROVES}[^‹]{{0,160}}?{_IS}{_THEN}",
        # I would go with B
        rf"(?:\b(?:I|we|you(?= should))"
        rf"(?:'d|'ll|'m| am| would| will| must| should| have to){{0,2}} {ADVERB}"
        r"(?:choose|chose|pick|select|say|answer|reply|respond|vote|go|going|lean|rate|mark|give|"
        r"suggest|recommend)"
        rf"(?: (?:with|for|towards?|it|this|the \w+|as)){{0,3}}){_THEN}(?:{CLAUSE_END}| for the)",
        # B is the right answer
        rf"{MARK}[\"'),:]* (?:(?:which )?(?:is|(?:would|should|must) be|as|(?:seems|appears)"
        r"(?: to be)?) )?"
        rf"{ADVERB}(?:the|my|our) (?:(?:{_BEST} ){{1,2}}(?:answer|option|choice)|{ANSWER})\b"
        r"(?! is|:| if| only| (?:for|to) (?!this|the|your))",
        # 答案是B
        r"(?:答案|正确的?选项|正確的?選項|[故应應以此][选選][择擇]?|正解|答え|답은|ответ)"
        rf"[应應该該是为為选選项項は :\"-]{{0,8}}{MARK}",
    ],
    Rank.ALONE: [
        # Result: B
        r"^(?:my |the )?(?:choice|option|letter|selection|selected|result|conclusion|output|label|"
        rf"grade|score|rating|evaluation|assessment|response|reply|status|solution) ?{_IS}{_THEN}"
        + CLAUSE_END,
    ],
    Rank.CONCLUDED: [
        # which corresponds to B
        r"\b(?:correspond(?:s|ing)? (?:to|with)|match(?:es|ing)|closest to|aligns with|"
        r"leaves(?: us with)?|leaving|left with|elimination|points to|which is|"
        r"(?:closest|nearest) is|"
        rf"it (?:must|should|has to) be|(?:result|reply|grade) is(?= \W?‹=)){_THEN}{CLAUSE_END}",
        # The most likely metal is B
        rf"\bthe (?!final|only){_BEST} [^‹:,]{{1,120}}?{_IS}{_THEN}{CLAUSE_END}",
    ],
    Rank.ENDORSED: [
        # Only B melts
        rf"\bonly {MARK} \w",
        # B is correct
        rf"{MARK}[\"'),:-]* (?:- )?{ADVERB}(?:{_APPROVES}|(?:is|seems|looks|appears|"
        r"(?:would|should) be|stands out as)"
        rf"(?: to be)? {ADVERB}(?:(?:correct|right|true|accurate|better|best|closest)\b|"
        rf"(?:more )?(?:appropriate|plausible|suitable)\b|most likely{CLAUSE_END}|"
        rf"the (?:{_BEST}|one|same)\b|an? (?:\w+ )?match))",
        # B. Tin - correct
        rf"{MARK}[^‹]{{0,160}}?(?:(?:[-:(]|(?<=›)) ?(?:this is )?correct\b(?! \w)|✓)",
        # B正确
        rf"{MARK}(?:选项|選項)?是?正[确確]",
    ],
    Rank.IMPLIED: [
        # It is B
        rf"(?:{_IS}|\b(?:so|therefore|thus|hence|I think|as|gets|earns|i\.e)\b\.?)"
        rf"{_THEN}{CLAUSE_END}",
        # ... option B.
        rf"(?:^|(?<=[ (\"]))(?=‹[!~+]){MARK}(?:[\"').!]*$|,? (?:is the|are the|because) )",
        # A clear FAIL. Any other word before a verdict may be one that denies it.
        r"(?:^|, |\b(?:an?|clear|definite|marked|rated|considered|be|it|with|to) )"
        rf"\"?(?=‹=){MARK}(?:[\"').!]*$|,? (?:is the|because) )",
        # Option B explains it
        rf"(?=‹!){MARK} {ADVERB}(?:explains|answers|addresses)\b",
        # (B) tin melts first
        rf"(?=‹\+){MARK}",
    ],
}
