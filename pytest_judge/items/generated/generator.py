"""Seeded items: a reference, its rewording, and wrong texts that each change one fact."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from pytest_judge.items.generated.changes import SWAPPED, Edit, Values, draw_values
from pytest_judge.items.generated.facts import Kind, Value
from pytest_judge.items.generated.topics import OPTIONS_AT_LEVEL, Topic
from pytest_judge.records import EVERY_ID, SAME_FACTS, Change, Item, Statement

BLOCK = 2 * len(OPTIONS_AT_LEVEL)  # consecutive items that hold each label at each level once
_SPELLING_DRAWS = 60  # a multiple of every likely number of spellings


@dataclass(frozen=True)
class _Voice:
    """How one text puts its facts: in which wording, and in which spelling for each kind."""

    topic: Topic
    wording: int
    spellings: Mapping[Kind, int]
    # Added to `spellings` so as to land on any other spelling. None keeps them.
    shift: int | None = None

    def spell(self, fact: str, entry: Value) -> str:
        if entry is None:
            return ""
        kind = self.topic.facts[fact].source
        spellings = kind.spell(entry)
        index = self.spellings.get(kind, 0)
        if self.shift is not None and len(spellings) > 1:
            index += 1 + self.shift % (len(spellings) - 1)
        wording = self.topic.parsed_wordings[self.wording]
        return wording.inflect(fact, spellings[index % len(spellings)])

    def state(self, values: Values, rng: Random, change: Change | None = None) -> Statement:
        phrases, facts = {}, {}
        for fact, entries in values.items():
            *firsts, last = (self.spell(fact, entry) for entry in self._ordered(entries, rng))
            phrases[fact] = f"{', '.join(firsts)} and {last}" if firsts else last
            spell = self.topic.facts[fact].source.spell
            facts[fact] = ", ".join(sorted(spell(entry)[0] for entry in entries))
        text = self.topic.parsed_wordings[self.wording].fill(phrases)
        return Statement(text, facts, self.wording, change)

    def _ordered(self, entries: Sequence[Value], rng: Random) -> Sequence[Value]:
        if self.shift is None or len(entries) == 1:
            return entries
        return rng.sample(entries, len(entries))


def generate_item(topics: Sequence[Topic], seed: str, number: int) -> Item:
    """Item `number` of the endless series that `topics` and `seed` define."""
    block, place = divmod(number, BLOCK)
    level = place // 2 + 1
    # Each block starts one topic later, so that every topic meets every label and level in turn.
    start = Random(seed).randrange(2 * len(topics))
    topic = topics[(start + block + place) % len(topics)]
    id_list = topic.every_id if (start + block // len(topics) + level) % 2 else None

    # The label plays no part in the texts, so nothing but the facts can give it away.
    reference, options = _write(topic, Random(f"{seed}/{number}"), level, id_list)
    checked = options[number % 2]
    return Item(
        number=number,
        reference=reference.text,
        text=checked.text,
        label="fail" if checked.change else "pass",
        condition=EVERY_ID if id_list else SAME_FACTS,
        topic=topic.name,
        level=level,
        change=checked.change,
        facts=reference.facts,
        options=options,
    )


def _write(
    topic: Topic, rng: Random, level: int, id_list: str | None
) -> tuple[Statement, tuple[Statement, ...]]:
    wrong = OPTIONS_AT_LEVEL[level] - 1
    draw = draw_values(topic, rng, wrong=wrong, traps=level == 3, only=id_list)
    respell = level > 1
    spellings = {
        fact.source: rng.randrange(_SPELLING_DRAWS) for fact in topic.facts.values() if respell
    }
    spellings.update(draw.spellings)
    own, *others = rng.sample(range(len(topic.wordings)), len(topic.wordings))
    reference = _Voice(topic, own, spellings)

    def option(edit: Edit | None) -> Statement:
        shift = rng.randrange(_SPELLING_DRAWS) if respell else None
        voice = _Voice(topic, rng.choice(others), spellings, shift)
        if edit is None:
            return voice.state(draw.right, rng)
        change = Change(
            fact=" and ".join(topic.swap) if edit.kind == SWAPPED else edit.fact,
            kind=edit.kind,
            before=reference.spell(edit.fact, edit.before),
            after=voice.spell(edit.fact, edit.after),
        )
        return voice.state(edit.values, rng, change)

    return reference.state(draw.right, rng), tuple(map(option, (None, *draw.edits)))
