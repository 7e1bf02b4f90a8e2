"""The part of a reply that is addressed to the reader, in plain characters."""

import functools
import re
import unicodedata

from pytest_judge.support.thinking import MARKERS, Markers, opening_markers

# Besides the markers of models' own templates, there are the tags that prompts ask for.
_TAGS = ("thinking", "thought", "reasoning", "scratchpad")
_MARKERS = (
    *MARKERS,
    *(Markers(f"<{tag}>", f"</{tag}>") for tag in _TAGS),
    Markers("<|begin_of_thought|>", "<|end_of_thought|>"),
)
_THINKING_OPENS = re.compile(
    "|".join(re.escape(each.opening) for each in _MARKERS if not each.opening.isalpha()), re.I
)
_THINKING_CLOSES = re.compile("|".join(re.escape(each.closing) for each in _MARKERS), re.I)
_TURN_ENDS = re.compile(
    r"<\|(?:im_end|eot_id|end|endoftext|end_of_text|end▁of▁sentence|return|user)\|>"
    r"|<end_of_turn>|<eos>|</s>"
)
_CONTROL_TOKEN = re.compile(
    r"(?:<\|(?:im_start|start|start_header_id)\|>|<start_of_turn>)(?:assistant|model)?"
    r"|<\|[\w▁]{1,40}\|>|<(?:s|bos|pad)>|\x1b\[[\d;]{0,20}m"
)
_UNUSUAL = re.compile(r"[^\n\x20-\x7e]")
_PLAIN = {
    **dict.fromkeys("‘’‚‛‹›", "'"),
    **dict.fromkeys("“”„‟«»「」『』", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("—―", " - "),
    **dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n"),
    **{"\t": " ", "。": ". ", "、": ", ", "【": "[", "】": "]", "\ufe0f": ""},
}


def answer_text(reply: str) -> str:
    """The reply without its thinking, control tokens, and typographic or invisible characters.

    It is empty when the thinking never ended: a thought is not an answer.
    """
    plain = plain_characters(reply)
    if opening_markers(plain) and not _THINKING_CLOSES.search(plain):
        return ""
    *thoughts, text = _THINKING_CLOSES.split(plain)
    if len(thoughts) == 1 and not opening_markers(plain) and _trails_answer(thoughts[0], text):
        text = thoughts[0]
    text = _THINKING_OPENS.split(text, maxsplit=1)[0]
    turns = (_CONTROL_TOKEN.sub(" ", turn).strip() for turn in _TURN_ENDS.split(text))
    return next(filter(None, turns), "")


def is_bare(reply: str, answer: str) -> bool:
    """Whether the reply is in the form asked for: the answer alone, after any thinking."""
    said, asked = (answer_text(each).strip("*`\"'().! ").casefold() for each in (reply, answer))
    return said == asked and not has_stray_tag(reply)


def has_stray_tag(reply: str) -> bool:
    """Whether the reply ends a thought that it did not open with."""
    plain = plain_characters(reply).lstrip()
    opens = opening_markers(plain) or _THINKING_OPENS.match(plain)
    return len(_THINKING_CLOSES.findall(plain)) > bool(opens)


def plain_characters(text: str) -> str:
    return _UNUSUAL.sub(lambda found: _plain(found[0]), text.replace("\r\n", "\n"))


@functools.lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    # One character at a time, as normalising a whole run of accents takes quadratic time.
    if character in _PLAIN:
        return _PLAIN[character]
    if unicodedata.category(character) in ("Cf", "Cc", "Cs") and character != "\x1b":
        return ""
    return unicodedata.normalize("NFKC", character)


def _trails_answer(before: str, after: str) -> bool:
    """A closing tag that trails a word or two has leaked; after more, it ends a thought."""
    return not after.strip() and len(before.split()) <= 3 and not _THINKING_OPENS.search(before)
