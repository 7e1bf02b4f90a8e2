"""Guesses at how replies go on. Judges quote their prompt and repeat themselves.

A batch checks a guess at every position at once, and keeps only the tokens that the model would
have chosen. So a guess changes the time, and not the reply.
"""

from collections.abc import Sequence
from typing import NamedTuple

LONGEST_DRAFT = 15
_MATCH_LENGTHS = (32, 16, 8, 4, 2)

# What a batch costs before its first token, counted in tokens: it reads all the weights once.
# Fixed and not timed, so that the same run always makes the same batches.
_BATCH_COST = 9
_SOLO_COST = 3  # llama.cpp has a faster kernel for a single token


class _Guess(NamedTuple):
    tokens: list[int]
    matched: int

    def expected_hits(self, length: int) -> float:
        """A copy is likelier to go on the longer it has lasted."""
        lasted = self.matched / 2
        return sum(lasted / (lasted + place) for place in range(1, length + 1))


def choose_drafts(sequences: Sequence[list[int]], most_tokens: int) -> list[list[int]]:
    """A draft for each sequence, of the length that should give the most tokens for the time.

    All are equally long: only then does llama.cpp attend within each sequence by itself.
    """
    guesses = [_guess(tokens) for tokens in sequences]

    def speed(length: int) -> float:
        size = len(guesses) * (1 + length)
        expected = sum(1 + guess.expected_hits(length) for guess in guesses)
        return expected / (size + (_SOLO_COST if size == 1 else _BATCH_COST))

    longest = min(LONGEST_DRAFT, max(most_tokens // len(guesses) - 1, 0))
    best = max(range(longest + 1), key=speed)
    return [guess.tokens[:best] for guess in guesses]


def _guess(tokens: list[int]) -> _Guess:
    """What followed the last time that the sequence ended as it does now."""
    text = "".join(map(chr, tokens))  # for the speed of str.rfind
    for matched in _MATCH_LENGTHS:
        if (start := text.rfind(text[-matched:], 0, -1)) >= 0:
            following = tokens[start + matched :][:LONGEST_DRAFT]
            return _Guess((following * LONGEST_DRAFT)[:LONGEST_DRAFT], matched)
    return _Guess(tokens[-1:] * LONGEST_DRAFT, 0)
