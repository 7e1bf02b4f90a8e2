"""A passage and a claim as the model's tokens. Neither can spell a special token."""

import re

from tokenizers import Tokenizer

from pytest_judge.models.classifier.runtime import Encoded

_FIELD = re.compile(r"(\{reference\}|\{text\})")


class Encoder:
    def __init__(self, tokenizer: str, template: str | None) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer)
        self._template = _FIELD.split(template) if template else None
        added = self._tokenizer.get_added_tokens_decoder()
        self._special = {token for token, described in added.items() if described.special}

    def count(self, text: str) -> int:
        found = self._tokenizer.encode(text, add_special_tokens=False)
        return sum(
            len(self._spelled(text[start:end])) if token in self._special else 1
            for token, (start, end) in zip(found.ids, found.offsets, strict=True)
        )

    def unknown(self, text: str) -> list[str]:
        """The letters and digits that the vocabulary lacks, which all become the same token."""
        found = self._tokenizer.encode(text, add_special_tokens=False)
        spans = (
            text[start:end].strip()
            for token, (start, end) in zip(found.ids, found.offsets, strict=True)
            if token in self._special
        )
        return [s for s in spans if re.search(r"\w", s) and self._special & {*self._spelled(s)}]

    def row(self, passage: str, claim: str) -> Encoded:
        texts, judged = self._filled(passage, claim)
        found = self._tokenizer.encode(texts[0], texts[1] if texts[1:] else None)
        ids: list[int] = []
        types: list[int] = []
        for token, kind, sequence, (start, end) in zip(
            found.ids, found.type_ids, found.sequence_ids, found.offsets, strict=True
        ):
            tokens = [token]
            # Not the tokenizer's `encode_special_tokens`: DeBERTa's vocabulary holds "[SEP]" as
            # an ordinary piece too, which "［SEP］" also reaches once it is normalised.
            if (
                token in self._special
                and sequence is not None
                and judged[sequence][start:end].strip()
            ):
                tokens = self._spelled(texts[sequence][start:end])
            ids += tokens
            types += [kind] * len(tokens)
        return ids, types

    def _filled(self, passage: str, claim: str) -> tuple[list[str], list[str]]:
        """The one or two sequences, and the same with the template's own words blanked out."""
        if self._template is None:
            return [passage, claim], [passage, claim]
        fields = {"{reference}": passage, "{text}": claim}
        filled = "".join(fields.get(part, part) for part in self._template)
        return [filled], ["".join(fields.get(part, " " * len(part)) for part in self._template)]

    def _spelled(self, text: str) -> list[int]:
        letters = self._tokenizer.encode_batch(list(text), add_special_tokens=False)
        return [token for letter in letters for token in letter.ids]
