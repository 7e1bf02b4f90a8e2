"""One reply as it is written, a greedy token at a time."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pytest_judge.engines.llama.binding import Logits, Model
from pytest_judge.records import ChatRequest, Finish, Reply
from pytest_judge.support.thinking import is_thinking, split_thinking

# A reply loops when it ends in the same run of tokens this many times, and for at least this long.
LOOP_REPEATS = 4
LOOP_TOKENS = 64
# A loop that counts its turns differs only in digits. So does a list of IDs, which ends sooner.
COUNTING_LOOP_TOKENS = 384
LOOP_CHECK_EVERY = 8


@dataclass(eq=False)
class Generation:
    request: ChatRequest
    tokens: list[int]  # the prompt, then the reply
    prompt_length: int
    preamble_length: int  # the part of the prompt that other items share
    limit: int
    answer_tokens: Mapping[str, list[int]]
    text: bytearray  # starts with the thinking tag if the template opened the block
    reference_end: int = 0  # given where the next call may ask about this reference again

    finish: Finish | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    margin: float = math.inf
    computed: int = 0
    generated: int = 0
    thought: int = 0
    seconds: float = 0.0

    def advance(self, logits: Logits, model: Model) -> None:
        """Take the likeliest token."""
        token = int(logits.argmax())
        best = float(logits[token])
        written = self.text.decode(errors="replace")
        thinks = is_thinking(written)
        if self.answer_tokens and not thinks and not split_thinking(written)[1].strip(" \t\r\n*"):
            weights = np.exp(logits - best)
            total = float(weights.sum())
            self.probabilities = {
                word: float(weights[tokens].sum()) / total
                for word, tokens in self.answer_tokens.items()
            }
        logits[token] = -math.inf
        self.margin = min(self.margin, best - float(logits.max()))

        self.generated += 1
        if model.ends_reply(token):
            self.finish = "stop"
            return
        self.thought += thinks
        self.tokens.append(token)
        self.text += model.piece(token)
        if self.generated >= self.limit:
            self.finish = "length"
        elif self.generated % LOOP_CHECK_EVERY == 0 and self._loops(model):
            self.finish = "loop"

    def reply(self) -> Reply:
        assert self.finish is not None
        written = self.text.decode(errors="replace")
        thinking, answer = split_thinking(written)
        return Reply(
            text=answer,
            finish=self.finish,
            thinking=thinking,
            probabilities={} if is_thinking(written) else self.probabilities,
            margin=self.margin,
            prompt_tokens=self.prompt_length,
            computed_tokens=self.computed,
            generated_tokens=self.generated,
            thinking_tokens=self.thought,
            seconds=self.seconds,
        )

    def _loops(self, model: Model) -> bool:
        written = self.tokens[self.prompt_length :]
        wording = [token for token in written if not model.piece(token).strip().isdigit()]
        return loops(written) or loops(wording, COUNTING_LOOP_TOKENS)


def loops(tokens: list[int], least: int = LOOP_TOKENS) -> bool:
    for period in range(1, len(tokens) // LOOP_REPEATS + 1):
        span = max(period * LOOP_REPEATS, least)
        if (
            span <= len(tokens)
            and tokens[-1] == tokens[-1 - period]
            and tokens[period - span :] == tokens[-span:-period]
        ):
            return True
    return False


def first_tokens(words: tuple[str, ...], model: Model) -> dict[str, list[int]]:
    """For each word, the tokens that open one of its spellings and none of another word's."""
    firsts = {}
    for word in words:
        # A lower-case letter is more often the start of a word than an option.
        cases = {word, word.upper(), word.lower(), word.title()} if len(word) > 1 else {word}
        tokens = {model.tokenise(space + case)[0] for case in cases for space in ("", " ")}
        firsts[word] = {token for token in tokens if model.piece(token).strip()}
    uses = Counter(token for tokens in firsts.values() for token in tokens)
    return {word: sorted(t for t in tokens if uses[t] == 1) for word, tokens in firsts.items()}
