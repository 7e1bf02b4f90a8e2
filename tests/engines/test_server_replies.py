import math

import pytest

from pytest_judge.engines.server.replies import Completion, read_completion
from pytest_judge.records import ChatRequest, Reply

PARTS = [
    {"type": "thinking", "thinking": [{"type": "text", "text": "B?"}]},
    {"type": "image_url", "text": "B"},
    {"type": "text", "text": "A"},
    {"type": "text", "text": "."},
]
HARMONY = "<|channel|>analysis<|message|>B?<|end|><|start|>assistant<|channel|>final<|message|>A"


def read(message, finish="stop", steps=None, usage=None, answers=("PASS", "FAIL"), thinks=False):
    """Each step maps tokens to probabilities, with the chosen token first."""
    content = [
        {
            "token": next(iter(step)),
            "top_logprobs": [
                {"token": token, "logprob": math.log(p) if p else None} for token, p in step.items()
            ],
        }
        for step in steps or ()
    ]
    choice = {"message": message, "finish_reason": finish, "logprobs": {"content": content}}
    completion = Completion.model_validate({"choices": [choice], "usage": usage})
    return read_completion(completion, ChatRequest((), 50, answers=answers), thinks=thinks)


@pytest.mark.parametrize(
    ("message", "finish", "thinks", "expected"),
    [
        ({"content": "PASS"}, "stop", False, Reply("PASS")),
        ({"content": None}, None, False, Reply("")),
        ({"content": "no no"}, "repetition", False, Reply("no no", "loop")),
        ({"content": "PASS, as"}, "length", False, Reply("PASS, as", "length")),
        ({"content": "A", "reasoning_content": "Hm"}, "stop", True, Reply("A", thinking="Hm")),
        ({"content": "\n\nA", "reasoning": "Hm\n"}, "stop", True, Reply("A", thinking="Hm")),
        ({"content": None, "reasoning": "A?"}, "length", True, Reply("", "length", "A?")),
        ({"content": "<think>Hm</think>\nA"}, "stop", False, Reply("A", thinking="Hm")),
        ({"content": "<think>A?"}, "length", True, Reply("", "length", "A?")),
        ({"content": "Hm</think>A"}, "stop", True, Reply("A", thinking="Hm")),
        ({"content": "Surely A"}, "length", True, Reply("", "length", "Surely A")),
        ({"content": "A"}, "stop", True, Reply("A")),
        ({"content": PARTS}, "stop", True, Reply("A.", thinking="B?")),
        ({"content": "<|channel>thought\nB?<channel|>A"}, "stop", True, Reply("A", thinking="B?")),
        ({"content": "<|channel>thought\n<channel|>A"}, "stop", False, Reply("A")),
        ({"content": "B?[/THINK]A"}, "stop", True, Reply("A", thinking="B?")),
        ({"content": HARMONY}, "stop", False, Reply("A", thinking="B?")),
        ({"content": "analysisB?assistantfinalA"}, "stop", False, Reply("A", thinking="B?")),
        ({"content": "analysisSo B"}, "length", False, Reply("", "length", "So B")),
        ({"content": "analysis shows A"}, "stop", False, Reply("analysis shows A")),
    ],
)
def test_thinking_is_kept_apart_from_the_answer(message, finish, thinks, expected):
    assert read(message, finish, thinks=thinks) == expected


@pytest.mark.parametrize(
    ("answers", "step", "expected"),
    [
        (
            ("PASS", "FAIL"),
            {"P": 0.4, " pass": 0.2, "FA": 0.1, "PASSED": 0.1, " ": 0.1},
            (0.6, 0.1),
        ),
        (("PASS", "FAIL"), {"PASS": 0.9, "FAIL": 0}, (0.9, 0)),
        (("correct", "corrupt"), {"corr": 0.5, "corre": 0.2, "Corrupt": 0.1}, (0.2, 0.1)),
        (("A", "B"), {"A": 0.3, "a": 0.3, " B": 0.2, "An": 0.1}, (0.3, 0.2)),
    ],
)
def test_tokens_count_for_the_one_word_that_they_open(answers, step, expected):
    reply = read({"content": next(iter(step))}, steps=[step], answers=answers)
    assert reply.probabilities == pytest.approx(dict(zip(answers, expected, strict=True)))


THOUGHT = [{"<think>": 1}, {"FAIL": 0.5, "PASS": 0.4}, {"</": 1}, {"think>": 1}, {"\n\n": 1}]
ANSWER = [{"PASS": 0.8, "FAIL": 0.1}, {"": 0.9, ".": 0.1}]


@pytest.mark.parametrize(
    ("message", "steps"),
    [
        ({"content": "PASS", "reasoning_content": "FAIL"}, THOUGHT + ANSWER),
        ({"content": "<think>FAIL</think>\n\nPASS"}, THOUGHT + ANSWER),
        ({"content": "PASS", "reasoning": "FAIL"}, ANSWER),
        ({"content": "PASS", "reasoning": "PASS?"}, [{"PASS": 1}, {"?<|final|>": 1}, *ANSWER]),
    ],
)
def test_the_odds_are_read_after_the_thinking(message, steps):
    reply = read(message, steps=steps, usage={"completion_tokens": 7}, thinks=True)
    assert reply.probabilities == pytest.approx({"PASS": 0.8, "FAIL": 0.1})
    assert (reply.generated_tokens, reply.thinking_tokens) == (7, 5)


def test_unfinished_thinking_gives_no_odds():
    reply = read({"reasoning": "FAIL"}, "length", THOUGHT[:2], thinks=True)
    assert (reply.probabilities, reply.thinking_tokens) == ({}, 2)


def test_the_margin_is_the_closest_call_of_the_whole_reply():
    reply = read({"content": "PASS", "reasoning": "FAIL"}, steps=THOUGHT + ANSWER)
    assert reply.margin == pytest.approx(math.log(0.5 / 0.4))


def test_token_counts():
    usage = {
        "prompt_tokens": 90,
        "completion_tokens": 30,
        "prompt_tokens_details": {"cached_tokens": 64},
        "completion_tokens_details": {"reasoning_tokens": 28},
    }
    assert read({"content": "A"}, usage=usage) == Reply(
        "A", prompt_tokens=90, computed_tokens=26, generated_tokens=30, thinking_tokens=28
    )
