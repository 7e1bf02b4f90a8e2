"""From a reply to a result. A regrade runs the same code on a stored result."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pytest_judge.errors import GraderCrashError, JudgeError, unknown
from pytest_judge.graders.scores import score_of_words
from pytest_judge.items.generated.solvers import consensus_score
from pytest_judge.questions.framings import FRAMINGS
from pytest_judge.records import (
    FAIL,
    PASS,
    Band,
    Item,
    JudgeInfo,
    Outcome,
    PairRequest,
    Question,
    Reading,
    Reply,
    Request,
    Result,
    model_label,
)
from pytest_judge.support.functions import load_function, parameter_names
lazy from pytest_judge.support.sandbox.client import SandboxError

_NO_ITEM = Item(0, "", "", "pass")
_ANY_MODEL = JudgeInfo("", "", None)


def question_id(question: Question) -> str:
    """A name that is unique within a task, made of words that `-k` can select."""
    item = question.item or _NO_ITEM
    parts = [
        "think" if question.request.think else "",
        question.framing,
        f"{question.number:02}",
        f"level{item.level}" if item.level else "",
        item.topic,
        f"run{question.run}" if question.options else "",
        question.probe,
    ]
    return "-".join(filter(None, parts))


def request_for(question: Question, judge: JudgeInfo) -> Request:
    if judge.chats:
        return question.request
    item = question.item or _NO_ITEM
    return PairRequest(item.reference, item.text, item.question, item.relation)


def grade_reply(question: Question, reply: Reply, judge: JudgeInfo = _ANY_MODEL) -> Result:
    item, request, model = question.item or _NO_ITEM, question.request, judge.name
    reply = _completed(reply, question, judge)
    band = question.band or (-judge.noise / 2, judge.noise / 2)
    changes = {option.text: option.change for option in item.options}
    ungraded = Result(
        id=f"{question.task}[{model}-{question_id(question)}]",
        model=model_label(model, request.think),
        task=question.task,
        item=question.number,
        framing=question.framing,
        run=question.run,
        probe=question.probe,
        think=request.think,
        source=item.source,
        topic=item.topic,
        level=item.level,
        label=item.label if question.item else None,
        reference=item.reference,
        text=item.text,
        change=item.change,
        relation=item.relation,
        question=item.question,
        row_id=item.row_id,
        slices=dict(item.slices),
        group=item.group,
        options=question.options,
        option_changes={
            letter: change
            for letter, text in question.options.items()
            if (change := changes.get(text))
        },
        pass_letter=question.pass_letter,
        consensus_right=consensus_score(item.options) if question.framing == "pick" else None,
        messages=tuple(message._asdict() for message in request.messages if judge.chats),
        answers=request.answers,
        grader=question.grader,
        arguments=question.arguments,
        band=band if request.wants_odds else None,
        thinking=reply.thinking,
        reply=reply.text,
        finish=reply.finish,
        probabilities=reply.probabilities,
        stated=reply.stated,
        score=reply.score,
        weakest=reply.weakest,
        margin=reply.margin,
        near_tie=_is_near_tie(reply, band if request.wants_odds else None, judge),
        prompt_tokens=reply.prompt_tokens,
        computed_tokens=reply.computed_tokens,
        generated_tokens=reply.generated_tokens,
        thinking_tokens=reply.thinking_tokens,
        seconds=reply.seconds,
        expected=question.expected,
        answer=None,
        outcome="unreadable",
    )
    return grade(ungraded)


def _completed(reply: Reply, question: Question, judge: JudgeInfo) -> Reply:
    """A language model's score follows from its words, and any other's verdict from its score."""
    request = question.request
    if judge.chats and request.answers and not question.options:
        score = score_of_words(reply.probabilities, request.answers, decides=request.wants_odds)
        return replace(reply, score=score)
    if reply.score is not None and not request.wants_odds:
        return replace(reply, stated="pass" if reply.score > 0 else "fail")
    return reply


def _is_near_tie(reply: Reply, band: Band | None, judge: JudgeInfo) -> bool:
    """Whether another batch could change the answer, and not just its wording."""
    if reply.score is not None and (band or not judge.chats):
        return any(abs(reply.score - edge) < judge.noise for edge in band or [0])
    if reply.margin is None or reply.margin >= judge.noise:
        return False
    # A reply that opens with no answer may reach another one through any of its ties.
    *_, second, first = sorted([0, 0, *reply.probabilities.values()])
    other_words = 1 - sum(reply.probabilities.values())
    return first < max(second, other_words) * math.exp(judge.noise)


def grade(result: Result) -> Result:
    """Read the reply, whatever was read from it before."""
    reading = _read(result)
    read = replace(
        result, answer=reading.answer, reason=reading.reason, format_slip=reading.format_slip
    )
    return replace(read, outcome=_outcome(read))


def _outcome(result: Result) -> Outcome:
    if result.answer is None and result.band and result.score is not None:
        return "unsure"
    if result.answer is None:
        return "unreadable" if result.is_whole else "cut_off"
    if result.gives_verdict:
        return "right" if result.verdict == result.label else "wrong"
    return "right" if result.answer == result.expected else "wrong"


def _read(result: Result) -> Reading:
    """Call the grader with the reply, and with each of the other inputs that it names."""
    if result.finish == "too_long":
        return Reading(None, "the pair does not fit the model's context")
    if result.stated:
        odds = "" if result.score is None else f" at log-odds {result.score:.2f}"
        return Reading(result.stated.upper(), f"it gave {result.stated.upper()}{odds}")
    if not result.grader and result.framing not in FRAMINGS:
        raise JudgeError(f"{result.id}: {unknown('framing', result.framing, FRAMINGS)}")
    grader = load_function(result.grader) if result.grader else FRAMINGS[result.framing].reader
    offered = {
        "cut_off": result.finish != "stop",
        "options": result.options,
        "words": result.answers or (PASS, FAIL),
        "probabilities": result.probabilities,
        "score": result.score,
        "band": result.band,
        "reference": result.reference,
        "text": result.text,
        **result.arguments,
    }
    try:
        wanted = _keywords(grader)
        arguments = {name: value for name, value in offered.items() if name in wanted}
        return _as_reading(grader(result.reply, **arguments), result)
    except SandboxError:
        raise  # the machine's fault, and not the grader's
    except (Exception, SystemExit) as error:
        raise GraderCrashError(
            f"the grader {result.grader or grader.__name__} failed on {result.id}: "
            f"{type(error).__name__}: {error}. The reply was {result.reply[:200]!r}. "
            "Make it return None for a reply that it cannot read."
        ) from error


@functools.cache
def _keywords(grader: Callable[..., Any]) -> frozenset[str]:
    return frozenset(parameter_names(grader)[1:])


def _as_reading(returned: object, result: Result) -> Reading:
    """Users' graders may return the bare answer, in their own words or as a bool."""
    reading = returned if isinstance(returned, Reading) else Reading(None, f"by {result.grader}")
    answer = reading.answer if returned is reading else returned
    if answer is None:
        return reading
    if result.label is None and isinstance(answer, str):
        return replace(reading, answer=answer)
    allowed: dict[object, str] = {letter: letter for letter in result.options}
    if result.label and not result.options:
        allowed = {True: PASS, False: FAIL, PASS: PASS, FAIL: FAIL}
        allowed |= zip((word.upper() for word in result.answers), (PASS, FAIL), strict=False)
    key = answer.upper() if isinstance(answer, str) else answer
    if not isinstance(key, str | bool) or key not in allowed:
        names = ", ".join(dict.fromkeys(allowed.values())) or "a string"
        raise TypeError(f"it returned {answer!r}, not {names} or None")
    return replace(reading, answer=allowed[key])
