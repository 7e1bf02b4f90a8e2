"""The records that travel between the parts: item → question → reply → reading → result."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Label = Literal["pass", "fail"]
Source = Literal["generated", "labelled", "mutated"]
RelationName = Literal["same", "supported"]
Finish = Literal["stop", "length", "loop", "too_long"]
Band = tuple[float, float]  # the scores that are UNSURE
Outcome = Literal["right", "wrong", "unsure", "unreadable", "cut_off"]
Thinking = Literal["none", "switch", "always"]
# A probe asks a question again under another condition. It feeds a table, never a score.
Probe = Literal["fixed-order", "asked-alone"]

PASS = "PASS"
FAIL = "FAIL"
UNSURE = "UNSURE"

# A condition completes "Reply PASS if the text ..." and "Which option ...?".
SAME_FACTS = "states the same facts as the reference"
EVERY_ID = "mentions every order ID in the reference"

# Batch composition moves the gap between a language model's two likeliest tokens by up to this.
TOKEN_NOISE = 0.5

THINK_SUFFIX = "+think"


def model_label(model: str, think: bool) -> str:
    """What results call a model, which counts as another judge when it thinks."""
    return model + THINK_SUFFIX * think


def base_model(label: str) -> str:
    return label.removesuffix(THINK_SUFFIX)


@dataclass(frozen=True)
class Change:
    """The one fact in which a wrong text differs from its reference."""

    fact: str  # "amount"
    kind: str  # "transposed digits"
    before: str  # as the reference spells it
    after: str  # as the wrong text spells it; empty for something left out


@dataclass(frozen=True)
class Statement:
    """A generated text, with the fact values and the wording that it was built from."""

    text: str
    facts: Mapping[str, str]  # one canonical spelling for each value
    wording: int
    change: Change | None = None


@dataclass(frozen=True)
class Item:
    """A reference, a text to check against it, and the right verdict."""

    number: int
    reference: str
    text: str
    label: Label
    source: Source = "generated"
    condition: str = SAME_FACTS
    topic: str = ""
    level: int = 0  # 1 to 3 when generated
    change: Change | None = None
    facts: Mapping[str, str] = field(default_factory=dict)  # the reference's
    # Generated items only: the right rewording, then the wrong ones. `text` is the first of them
    # in a PASS item, and the second in a FAIL item.
    options: tuple[Statement, ...] = ()
    relation: RelationName = "same"
    question: str = ""  # what the text answers: context for the judge, and never evidence
    row_id: str = ""  # the user's own name for the row
    slices: Mapping[str, str] = frozendict()  # the row's value in each `by=` column
    # Rows of a file are not independent. Each names the first item with nearly its reference, and
    # the first with nearly its reference and text and the same label. None stands for itself.
    group: int | None = None
    original: int | None = None

    @property
    def reference_group(self) -> int:
        return self.number if self.group is None else self.group

    @property
    def copy_group(self) -> int:
        return self.number if self.original is None else self.original


@dataclass(frozen=True)
class Exercise:
    """A prompt that tests one skill other than judging, and how to grade the reply."""

    prompt: str
    expected: str
    grader: str  # module:function
    arguments: Mapping[str, Any] = field(default_factory=dict)  # JSON values, passed by keyword


class Message(NamedTuple):
    role: str
    content: str


@dataclass(frozen=True)
class ChatRequest:
    """What a language model is asked. Equal requests are computed once."""

    messages: tuple[Message, ...]
    max_tokens: int
    think: bool = False
    answers: tuple[str, ...] = ()  # words whose probability of opening the answer is recorded
    alone: bool = False  # computed in a batch of its own
    reference: str = ""  # requests on one reference share a prefix, so they are kept together

    @property
    def wants_odds(self) -> bool:
        """One forward pass, for the probabilities and not for the words."""
        return self.max_tokens == 1


@dataclass(frozen=True)
class PairRequest:
    """What a function or a classifier is asked."""

    reference: str
    text: str
    question: str = ""
    relation: RelationName = "same"


type Request = ChatRequest | PairRequest


@dataclass(frozen=True)
class Weakest:
    """The least supported sentence of a text, and the passage that comes nearest to it."""

    sentence: str
    passage: str


@dataclass(frozen=True)
class Reply:
    text: str  # without the thinking; a reason, if there is `stated`, `score` or no room
    finish: Finish = "stop"
    thinking: str = ""
    probabilities: Mapping[str, float] = field(default_factory=dict)  # of `Request.answers`
    margin: float | None = None  # the least gap between the two likeliest tokens, in nats
    prompt_tokens: int = 0
    computed_tokens: int = 0  # prompt tokens that no other request had paid for
    generated_tokens: int = 0  # thinking included
    thinking_tokens: int = 0
    seconds: float = 0.0  # this reply's share of the model's time

    stated: Label | None = None  # a verdict that needs no reading
    score: float | None = None  # the log-odds of PASS
    weakest: Weakest | None = None
    signals: tuple[float, ...] = ()  # a few more figures, for a head to read
    hidden: tuple[float, ...] = ()  # the model's last hidden state, likewise


@dataclass(frozen=True)
class Reading:
    """What a grader read in a reply, and why."""

    answer: str | None
    reason: str
    format_slip: bool = False  # the answer was there, but not in the form asked for


@dataclass(frozen=True)
class Question:
    """An item in one framing and option order, with its answer key."""

    task: str
    item: Item | None  # None for an exercise
    number: int
    framing: str
    run: int  # from 1
    request: ChatRequest
    expected: str  # PASS, FAIL, a letter, or an exercise's answer
    options: Mapping[str, str] = field(default_factory=dict)  # letter to text
    pass_letter: str | None = None  # picking it implies PASS, and any other letter FAIL
    grader: str | None = None  # module:function, in place of the framing's own
    arguments: Mapping[str, Any] = field(default_factory=dict)
    probe: Probe | None = None
    band: Band | None = None  # in place of the judge's noise, where the odds decide


@dataclass(frozen=True, kw_only=True)
class Result:
    """One test's question, reply and grade: a row of results.jsonl."""

    id: str
    model: str  # ends in "+think" when it was asked with thinking on
    task: str
    item: int
    framing: str
    run: int
    probe: Probe | None = None
    think: bool = False

    source: Source = "generated"
    topic: str = ""
    level: int = 0
    label: Label | None  # None for an exercise
    reference: str
    text: str
    change: Change | None = None
    relation: RelationName = "same"
    question: str = ""
    row_id: str = ""
    slices: Mapping[str, str] = field(default_factory=dict)
    group: int | None = None

    options: Mapping[str, str]
    option_changes: Mapping[str, Change] = field(default_factory=dict)  # of the wrong options
    pass_letter: str | None = None
    consensus_right: float | None = None  # a pick's score for the solver that ignores the reference
    messages: tuple[Mapping[str, str], ...]  # none for a judge that is given the pair
    answers: tuple[str, ...] = ()
    grader: str | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)
    band: Band | None = None  # given where the score decides, and not the words

    request: str = ""  # equal for the results that share one computed reply
    stored: bool = False  # the reply came from the store
    thinking: str = ""
    reply: str
    finish: Finish
    probabilities: Mapping[str, float] = field(default_factory=dict)
    stated: Label | None = None
    score: float | None = None
    weakest: Weakest | None = None
    margin: float | None = None
    near_tie: bool = False
    prompt_tokens: int = 0
    computed_tokens: int = 0
    generated_tokens: int = 0
    thinking_tokens: int = 0
    seconds: float = 0.0

    expected: str
    answer: str | None
    reason: str = ""
    format_slip: bool = False
    # For a framing with `pass_letter`, right means that the implied verdict is right; whether the
    # very option was found is `answer == expected`.
    outcome: Outcome

    @property
    def verdict(self) -> Label | None:
        """The verdict given or implied. None when nothing was read, or none was asked for."""
        if self.answer is None or not self.gives_verdict:
            return None
        return "pass" if self.answer == (self.pass_letter or PASS) else "fail"

    @property
    def is_whole(self) -> bool:
        """The reply ended as planned, which is after one token where the score decides."""
        return self.finish == "stop" or (self.finish == "length" and self.band is not None)

    @property
    def needed_more_tokens(self) -> bool:
        """Cut off by the limit. A reply that loops would not end with any limit."""
        return self.outcome == "cut_off" and self.finish == "length"

    @property
    def gives_verdict(self) -> bool:
        return self.pass_letter is not None or (self.label is not None and not self.options)


@dataclass(frozen=True)
class JudgeInfo:
    """What a judge can do, and what is needed to name it in a report and to find it again."""

    name: str
    engine: str  # with its version
    fingerprint: str | None  # a hash of a model or of a function's code; a server's revision
    thinking: Thinking = "none"
    parameters: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    chats: bool = True  # it takes a `ChatRequest`, or else a `PairRequest`
    scores: bool | None = True  # None where only its first reply can tell
    noise: float = TOKEN_NOISE  # how far another batch or CPU can move its score
