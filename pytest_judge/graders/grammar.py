"""The forms of words in which a reply gives an answer.

A reader first replaces every mention of an answer by a mark, such as ‹!B› for "option B", so that
one grammar serves letters and verdicts alike. Cleaning removes these brackets from replies.
"""

from enum import IntEnum

# How an answer was mentioned.
WORD = "="  # "PASS"
NAMED = "!"  # "(B)", "option B"
FULL = "+"  # "(B) zinc"
BARE = "."  # "B", which could also be a vitamin
QUOTED = "~"  # by its text or its meaning
LISTED = "#"  # as one entry in a list of the options
NOBODY = "?"  # in place of an answer: two at once, none at all, or one that was not on offer

MARK = r"‹(?P<form>.)(?P<answer>.)›"
CLAUSE_END = r"""(?=["')\]>]* ?(?:$|\n|[,;:!?(✓]|\.(?-i:(?![a-z\d]))|- )| (?:because|since|as)\b)"""


class Rank(IntEnum):
    IMPLIED = 1
    ENDORSED = 2
    CONCLUDED = 3
    ALONE = 4
    STATED = 5
    FINAL = 6


def mark(form: str, answer: str) -> str:
    return f"‹{form}{answer}›"


_BEST = (
    r"(?:correct|right|best|closest|nearest|matching|final|only|appropriate|better|"
    r"most \w+(?: \w+)?)"
)
ANSWER = r"(?:answer|verdict|judge?ment|decision|antwort|respuesta|réponse|resposta|risposta)"
_OPTION = r"(?:answer|option|choice|letter|one|match|response|statement|selection|fit|solution)"
ADVERB = r"(?:(?:\w+ly|therefore|thus|then|indeed|still|also|now|most|again),? ){0,3}"
_IS = (
    r"(?:\b(?:is|are|was|remains|becomes|ist|es|est|(?:would|should|must|will|might|to) "
    rf"{ADVERB}be)\b|'s\b|[:=→]|->| -)"
)
_THEN = rf"""[ :,"'(\[✓-]{{0,8}}{ADVERB}(?:an? |the |that |in |la )?["'(\[<]?{MARK}"""
_ABOUT = r"(?: (?:to|for|that|which|here|among|from|of|in|based|given|with|is)\b[^‹:]{0,160}?)?"
_APPROVES = (
    r"(?:(?:best|correctly|accurately|most \w+ly) \w+|(?:match|fit)(?:es|s)?(?! only)\b|"
    r"(?:state|say|ha|give|convey|express|contain|keep|preserve)e?s (?:exactly )?(?:all )?the same)"
)

# A mark takes the highest rank among the forms that fit it.
FORMS = [
    # Final answer: B
    (
        Rank.FINAL,
        rf"\b(?:final|overall)(?:(?: \w+)? (?:{ANSWER}|choice|result|grade){_ABOUT})?,? ?"
        rf"{ADVERB}{_IS}{_THEN}",
    ),
    # The answer to this question is B
    (Rank.STATED, rf"\b{ANSWER}(?: \w+)??{_ABOUT},? ?{ADVERB}{_IS}{_THEN}"),
    # Choose B
    (Rank.STATED, rf"(?:^|\bcorrect |\bthe )(?:{ANSWER}|choose|select) {MARK}(?!:){CLAUSE_END}"),
    # The best option is B
    (Rank.STATED, rf"\b(?:my|{_BEST})(?: \w+)? (?:{_OPTION}|guess|pick){_ABOUT} ?{_IS}{_THEN}"),
    # The option that matches is B
    (Rank.STATED, rf"\b{_OPTION} (?:that|which) {_APPROVES}[^‹]{{0,160}}?{_IS}{_THEN}"),
    # I would go with B
    (
        Rank.STATED,
        rf"(?:\b(?:I|we)(?:'d|'ll|'m| am| would| will| must| should| have to)? {ADVERB}"
        r"(?:choose|chose|pick|select|say|answer|reply|respond|vote|go|going|lean|rate|mark|give)"
        rf"(?: (?:with|for|towards?|it|this|the \w+|as)){{0,3}}){_THEN}{CLAUSE_END}",
    ),
    # B is the right answer
    (
        Rank.STATED,
        rf"{MARK}[\"'),:]* (?:(?:which )?(?:is|would be|must be|as|(?:seems|appears)"
        r"(?: to be)?) )?"
        rf"{ADVERB}(?:the|my|our) (?:(?:{_BEST} ){{1,2}}(?:answer|option|choice)|{ANSWER})\b"
        r"(?! is|:| if| only| for (?!this|the))",
    ),
    # 答案是B
    (
        Rank.STATED,
        r"(?:答案|正确的?选项|正確的?選項|[故应應以此][选選][择擇]?|正解|答え|답은|ответ)"
        rf"[应應该該是为為选選项項は :\"-]{{0,8}}{MARK}",
    ),
    # Result: B
    (
        Rank.ALONE,
        r"^(?:my |the )?(?:choice|option|letter|selection|selected|result|conclusion|output|label|"
        rf"grade|rating|evaluation|assessment|response|reply|status|solution) ?{_IS}{_THEN}"
        + CLAUSE_END,
    ),
    # which corresponds to B
    (
        Rank.CONCLUDED,
        r"\b(?:correspond(?:s|ing)? (?:to|with)|match(?:es|ing)|closest to|aligns with|"
        rf"leaves(?: us with)?|leaving|left with|points to|which is|(?:closest|nearest) is|"
        rf"it (?:must|should|has to) be){_THEN}" + CLAUSE_END,
    ),
    # The most likely metal is B
    (Rank.CONCLUDED, rf"\bthe (?!final|only){_BEST} [^‹:,]{{1,120}}?{_IS}{_THEN}{CLAUSE_END}"),
    # Only B melts
    (Rank.ENDORSED, rf"\bonly {MARK} \w"),
    # B is correct
    (
        Rank.ENDORSED,
        rf"{MARK}[\"'),:-]* (?:- )?{ADVERB}(?:{_APPROVES}|(?:is|seems|looks|appears|would be|"
        r"stands out as)"
        rf"(?: to be)? {ADVERB}(?:(?:correct|right|true|accurate|better|best|closest)\b|"
        r"(?:more )?(?:appropriate|plausible|suitable)\b|"
        rf"the (?:{_BEST}|one|same)\b|an? (?:\w+ )?match))",
    ),
    # B. Tin - correct
    (Rank.ENDORSED, rf"{MARK}[^‹]{{0,160}}?(?:[-:(] ?(?:correct|this is correct)\b(?! \w)|✓)"),
    # B正确
    (Rank.ENDORSED, rf"{MARK}(?:选项|選項)?是?正[确確]"),
    # It is B
    (
        Rank.IMPLIED,
        rf"(?:{_IS}|\b(?:so|therefore|thus|hence|as|gets|earns|i\.e)\b\.?){_THEN}{CLAUSE_END}",
    ),
    # ... option B.
    (Rank.IMPLIED, rf"(?:^|(?<=[ (\"]))(?=‹[=!~+]){MARK}(?:[\"').!]*$|,? (?:is|are) the )"),
    # (B) tin melts first
    (Rank.IMPLIED, rf"(?=‹\+){MARK}"),
]
