"""Telling a reply's thinking from its answer."""

import re
from typing import NamedTuple


class Markers(NamedTuple):
    opening: str
    closing: str


THINK = Markers("<think>", "</think>")
MARKERS = (
    THINK,
    Markers("<|channel>thought", "<channel|>"),  # Gemma 4
    Markers("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),  # gpt-oss
    Markers("analysis", "assistantfinal"),  # gpt-oss, from a server that drops special tokens
    Markers("[THINK]", "[/THINK]"),  # Magistral
    Markers("<|START_THINKING|>", "<|END_THINKING|>"),  # Command R7B
    Markers("<seed:think>", "</seed:think>"),  # Seed-OSS
    Markers("◁think▷", "◁/think▷"),  # Kimi
    Markers("<|inner_prefix|>", "<|inner_suffix|>"),  # Apertus
)
_NEXT_CHANNEL = "<|end|><|start|>assistant"  # gpt-oss writes this before its closing marker


def split_thinking(text: str) -> tuple[str, str]:
    """The thinking and the answer. Thinking that never ends leaves no answer."""
    if (markers := opening_markers(text)) is None:
        return "", text
    thinking, _, answer = text.lstrip().removeprefix(markers.opening).partition(markers.closing)
    return thinking.removesuffix(_NEXT_CHANNEL).strip(), answer.lstrip()


def opening_markers(text: str) -> Markers | None:
    """The markers of the thinking that a reply starts with."""
    text = text.lstrip()
    markers = next((each for each in MARKERS if text.startswith(each.opening)), None)
    # A plain word is a marker only where no sentence would have it: run into the next word.
    if markers and markers.opening.isalpha() and markers.closing not in text:
        return markers if re.match(rf"{markers.opening}\w", text) else None
    return markers


def is_thinking(text: str) -> bool:
    """Whether a reply, so far, is inside its thinking."""
    markers = opening_markers(text)
    return markers is not None and markers.closing not in text


def left_open(prompt: str) -> str:
    """The opening marker that a rendered prompt ends with, or else nothing."""
    tags = (each.opening for each in MARKERS if not each.opening.isalpha())
    return next(filter(prompt.rstrip().endswith, tags), "")
