"""Walks the prefix tree, keeping each batch full as sequences end."""

import heapq
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_judge.engines.llama.binding import Chunk, Logits
from pytest_judge.engines.llama.cache import Cache, Prefix
from pytest_judge.engines.llama.drafts import choose_drafts
from pytest_judge.engines.llama.generation import Generation
from pytest_judge.engines.llama.tree import Node, build_forest, walk
from pytest_judge.support.counting import grouped

# Room set aside for a reply before it has shown how long it will be.
SHORT_REPLY = 32
THINKING_REPLY = 384


@dataclass(eq=False)
class _Live:
    """A node that is being computed."""

    node: Node
    sequence: int
    shared: dict[object, int]  # the cells of the prefix that it forked from
    start: int
    done: int

    @property
    def pending(self) -> int:
        return _target(self.node) - self.done

    @property
    def is_reading(self) -> bool:
        return self.pending > 1 or self.done < self.node.end


def generate(cache: Cache, generations: Sequence[Generation]) -> Iterator[Generation]:
    """Yield each generation as it finishes."""
    try:
        yield from _Walk(cache, generations).run()
    except BaseException:
        # Ctrl-C or a time-out can land between any two lines of the bookkeeping.
        cache.clear()
        raise


class _Walk:
    def __init__(self, cache: Cache, generations: Sequence[Generation]) -> None:
        self.cache = cache
        self.live: list[_Live] = []
        self.held: list[Prefix] = list(cache.kept.values())
        self.ready: list[tuple[int, Node, Prefix | None]] = []
        self.order: dict[Node, int] = {}
        self.lengths: deque[int] = deque(maxlen=cache.shape.parallel)  # of the latest replies

        by_prefix = grouped(generations, lambda each: cache.recall(each.tokens[:-1]))
        for prefix, members in by_prefix.items():
            forest = build_forest(members, prefix.length if prefix else 0)
            for node in walk(forest):
                self.order[node] = len(self.order)
            self._offer(forest, prefix)

    def run(self) -> Iterator[Generation]:
        while self.ready or self.live:
            self._admit()
            yield from self._decode()

    def _offer(self, nodes: Sequence[Node], prefix: Prefix | None) -> None:
        if prefix:
            prefix.waiting += len(nodes)
        for node in nodes:
            heapq.heappush(self.ready, (self.order[node], node, prefix))

    def _admit(self) -> None:
        """Start ready nodes, earliest first, until the batch or the cache is full."""
        shape = self.cache.shape
        while (
            self.ready
            and len(self.live) < shape.parallel
            and sum(live.pending for live in self.live if live.is_reading) < shape.batch
        ):
            _, node, prefix = self.ready[0]
            if self.live and not self._has_room(node, prefix):
                return
            if not self.cache.free:
                self._give_up_a_prefix()
            heapq.heappop(self.ready)
            shared, start = _inherited(prefix)
            self.live.append(_Live(node, self.cache.start(prefix), shared, start, start))
            self.held = [each for each in self.held if each.sequence is not None]

    def _has_room(self, node: Node, prefix: Prefix | None) -> bool:
        shared: dict[object, int] = {}
        for cells in [*(live.shared for live in self.live), *(each.cells for each in self.held)]:
            shared |= cells
        own = sum(self._expected_end(live.node) - live.start for live in self.live)
        needed = self._expected_end(node) - _inherited(prefix)[1]
        # A branch holds its sequence until its leaves start, so it must leave some ids for them.
        spare_ids = self.cache.shape.sequences // 4 if node.children else 0
        return (
            len(self.cache.free) > spare_ids
            and sum(shared.values()) + own + needed <= self.cache.shape.cells
        )

    def _expected_end(self, node: Node) -> int:
        if node.children:
            return node.end
        own = node.members[0]
        guess = THINKING_REPLY if own.request.think else SHORT_REPLY
        lately = sum(self.lengths) // max(len(self.lengths), 1)
        return own.prompt_length + min(own.limit, max(guess, lately, 2 * own.generated))

    def _decode(self) -> Iterator[Generation]:
        # Prompts and replies go in separate batches. In a mixed one, llama.cpp scans the cells
        # of every sequence for every token.
        batch = self._reading_batch() or self._writing_batch()
        began = time.perf_counter()
        logits = self.cache.context.decode(list(batch.values()))
        if logits is None:
            self._make_room()
            return
        size = sum(len(chunk.tokens) for chunk in batch.values())
        seconds_a_token = (time.perf_counter() - began) / size

        finished = []
        for (live, chunk), rows in zip(batch.items(), logits, strict=True):
            _charge(live.node, chunk, seconds_a_token)
            live.done += len(chunk.tokens)
            generation = live.node.members[0]
            if rows:
                self._write(live, chunk, rows)
                if generation.finish:
                    self._stop(live)
                    self.lengths.append(generation.generated)
                    finished.append(generation)
            elif not live.pending:
                self._hold(live)
        yield from finished

    def _write(self, live: _Live, chunk: Chunk, rows: Sequence[Logits]) -> None:
        """Take the next token, and one more for each drafted token that turns out right."""
        generation = live.node.members[0]
        draft = chunk.tokens[len(chunk.tokens) - len(rows) + 1 :]
        for row, guess in zip(rows, [*draft, None], strict=True):
            generation.advance(row, self.cache.model)
            if generation.finish:
                return
            if generation.tokens[-1] != guess:
                break
        if (right := len(generation.tokens) - 1) < live.done:
            self.cache.context.shorten(live.sequence, right)
            live.done = right

    def _reading_batch(self) -> dict[_Live, Chunk]:
        batch = {}
        room = self.cache.shape.batch
        for live in self.live:
            if live.is_reading and (count := min(live.pending, room)):
                tokens = live.node.tokens[live.done : live.done + count]
                is_whole_prompt = count == live.pending and not live.node.children
                batch[live] = Chunk(live.sequence, live.done, tokens, int(is_whole_prompt))
                room -= count
        return batch

    def _writing_batch(self) -> dict[_Live, Chunk]:
        room = 0 if self.cache.model.has_state else self.cache.shape.sequences
        drafts = choose_drafts([live.node.tokens for live in self.live], room)
        return {
            live: Chunk(live.sequence, live.done, [live.node.tokens[-1], *draft], 1 + len(draft))
            for live, draft in zip(self.live, drafts, strict=True)
        }

    def _hold(self, live: _Live) -> None:
        node = live.node
        prefix = Prefix(live.sequence, node.end, live.shared | {object(): node.end - live.start})
        self.live.remove(live)
        self.held.append(prefix)
        self._offer(node.children, prefix)
        if node.is_kept:
            self.cache.keep(tuple(node.tokens[: node.end]), prefix)
            self.held = [each for each in self.held if each.sequence is not None]

    def _stop(self, live: _Live) -> None:
        self.live.remove(live)
        self.cache.release(live.sequence)

    def _make_room(self) -> None:
        """The cache is full. What is put back is computed again later, so nothing is cut."""
        if len(self.live) == 1 and self.held:
            self._give_up_a_prefix()
            return
        cheapest = min(self.live, key=lambda live: live.done)
        self._stop(cheapest)
        self._offer([cheapest.node], None)
        if not self.live:
            self.cache.grow(2 * self.cache.shape.cells)

    def _give_up_a_prefix(self) -> None:
        cheapest = min(self.held, key=lambda prefix: prefix.waiting * prefix.length)
        self.held.remove(cheapest)
        self.cache.give_up(cheapest)


def _target(node: Node) -> int:
    """How many tokens must be in the cache. A leaf's grow with its reply."""
    return node.end if node.children else len(node.tokens)


def _inherited(prefix: Prefix | None) -> tuple[dict[object, int], int]:
    if prefix is None or prefix.sequence is None:
        return {}, 0
    return prefix.cells, prefix.length


def _charge(node: Node, chunk: Chunk, seconds_a_token: float) -> None:
    """Shared time is split among a node's prompts, and shared tokens go to the first."""
    for member in node.members:
        member.seconds += seconds_a_token * len(chunk.tokens) / len(node.members)
    first = node.members[0]
    first.computed += max(min(len(chunk.tokens), first.prompt_length - chunk.position), 0)
