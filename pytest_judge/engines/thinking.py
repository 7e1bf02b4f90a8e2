"""Telling a reply's thinking from its answer."""

OPEN = "<think>"
CLOSE = "</think>"


def split_thinking(text: str) -> tuple[str, str]:
    """The thinking and the answer. Thinking that never ends leaves no answer."""
    if not text.lstrip().startswith(OPEN):
        return "", text
    thinking, _, answer = text.lstrip().removeprefix(OPEN).partition(CLOSE)
    return thinking.strip(), answer.lstrip()
