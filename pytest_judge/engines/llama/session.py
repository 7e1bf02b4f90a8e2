"""A loaded model: turns rendered prompts into tokens, sizes the cache and runs them."""

import functools
import heapq
import math
from collections.abc import Sequence
from pathlib import Path

from pytest_judge.engines.cores import thread_count
from pytest_judge.engines.interface import Replies
from pytest_judge.engines.llama.binding import Model, Shape
from pytest_judge.engines.llama.cache import Cache
from pytest_judge.engines.llama.card import Card
from pytest_judge.engines.llama.generation import Generation, first_tokens
from pytest_judge.engines.llama.scheduler import generate
from pytest_judge.engines.llama.settings import BATCH, CACHE_BYTES, PARALLEL
from pytest_judge.engines.llama.template import SEAM, ChatTemplate
from pytest_judge.models.entries import LlamaEntry
from pytest_judge.records import ChatRequest, Message, Reply
from pytest_judge.support.counting import common_length
from pytest_judge.support.thinking import left_open

# The cache fits a full batch of prompts with replies this long, within the limit of bytes. It
# grows past that only for a sequence that needs more by itself.
LIKELY_REPLY = 512
CELL_STEP = 8192
# No real text has more characters a token, and tokenising a huge one would take long.
CHARACTERS_A_TOKEN = 32
# Keeping a reference computed takes a batch of its own, which only a longer one repays.
LONG_REFERENCE = 128


class Session:
    def __init__(
        self, path: Path, entry: LlamaEntry, card: Card, template: ChatTemplate, workers: int
    ) -> None:
        self._entry = entry
        self._card = card
        self._template = template
        self._workers = workers
        self._model = Model(path, gpu_layers=entry.n_gpu_layers, only_gpu=entry.main_gpu)
        self._cache: Cache | None = None
        self._answer_tokens = functools.cache(functools.partial(first_tokens, model=self._model))
        self._preamble = functools.lru_cache(maxsize=32)(self._tokenise_preamble)

    def close(self) -> None:
        if self._cache:
            self._cache.context.close()
        self._model.close()

    def stream(self, requests: Sequence[ChatRequest]) -> Replies[ChatRequest]:
        generations = []
        for request in requests:
            if isinstance(prepared := self.prepare(request), Reply):
                yield request, prepared
            else:
                generations.append(prepared)
        if not generations:
            return
        # A caller who asks one at a time often has another text for the same reference.
        generations[-1].reference_end = self._reference_end(generations[-1])
        shape = self._shape(generations)
        if self._cache is None or self._cache.is_lost:
            self._cache = Cache(self._model, shape)
        elif self._cache.shape.cells < shape.cells:
            self._cache.grow(shape.cells)
        for generation in generate(self._cache, generations):
            yield generation.request, generation.reply()

    def prepare(self, request: ChatRequest) -> Generation | Reply:
        """A reply already, if the prompt does not fit."""
        context = self._entry.context or self._card.context
        prompt = self._template.render(request.messages, think=request.think)
        tokens = self._tokenise(prompt[: context * CHARACTERS_A_TOKEN])
        if len(tokens) >= context or len(prompt) > context * CHARACTERS_A_TOKEN:
            return Reply(
                f"a prompt of {len(prompt):,} characters does not fit the {context:,} tokens of "
                f"{self._entry.name}. Shorten the texts, or use a model with a longer context.",
                finish="too_long",
            )
        preamble = self._preamble(request.messages[:-1], request.think)
        return Generation(
            request,
            tokens,
            prompt_length=len(tokens),
            preamble_length=common_length(preamble, tokens[:-1]),
            limit=min(request.max_tokens, context - len(tokens)),
            answer_tokens=self._answer_tokens(request.answers),
            text=bytearray(left_open(prompt).encode()),
        )

    def _reference_end(self, generation: Generation) -> int:
        """Where a long reference ends in the prompt's tokens, or else 0."""
        request = generation.request
        *earlier, asked = request.messages
        before, reference, _ = asked.content.partition(request.reference.strip() or SEAM)
        opening = self._template.unfinished(earlier, before + reference, think=request.think)
        # Its last token may merge with what follows.
        end = common_length(self._tokenise(opening)[:-1], generation.tokens[:-1])
        return end if reference and end - generation.preamble_length >= LONG_REFERENCE else 0

    def _tokenise(self, prompt: str) -> list[int]:
        model = self._model
        tokens = [token for piece in prompt.split(SEAM) for token in model.tokenise(piece)]
        # Some templates write the first token themselves.
        return [model.bos, *tokens] if model.wants_bos and tokens[:1] != [model.bos] else tokens

    def _tokenise_preamble(self, earlier: tuple[Message, ...], think: bool) -> list[int]:
        return self._tokenise(self._template.preamble(earlier, think=think))

    def _shape(self, generations: Sequence[Generation]) -> Shape:
        stateful = self._model.has_state
        # llama.cpp can mix up the replies of recurrent sequences that share a batch.
        parallel = self._entry.sequences or (1 if stateful else PARALLEL)
        own = (
            g.prompt_length - g.preamble_length + min(g.limit, LIKELY_REPLY) for g in generations
        )
        longest = max(each.prompt_length for each in generations)
        # In steps, since growing loses the prefixes that were kept.
        wanted = CELL_STEP * math.ceil(
            (2 * longest + sum(heapq.nlargest(parallel, own))) / CELL_STEP
        )
        affordable = CACHE_BYTES // self._model.bytes_per_cell
        return Shape(
            cells=max(min(wanted, affordable), longest + BATCH),
            # Each recurrent sequence holds megabytes of state, and llama.cpp allows 256 at most.
            sequences=min(parallel + (15 if stateful else 96), 256, BATCH),
            parallel=parallel,
            batch=BATCH,
            threads=thread_count(self._entry.threads, self._workers),
            flash_attention=self._entry.flash_attention,
        )
