"""Seeded items: a reference, its rewording, and wrong texts that each change one fact."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from pytest_judge.items.generated.asides import Aside, draw_asides
from pytest_judge.items.generated.changes import SWAPPED, Edit, Values, draw_values
from pytest_judge.items.generated.facts import Kind, Value
from pytest_judge.items.generated.topics import OPTIONS_AT_LEVEL, Topic
from pytest_judge.items.relations import RELATIONS
from pytest_judge.records import EVERY_ID, Change, Item, RelationName, Statement

BLOCK = 2 * len(OPTIONS_AT_LEVEL)  # consecutive items that hold each label at each level once
_SPELLING_DRAWS = 60  # a multiple of every likely number of spellings
_STATED_ASIDES = 3
_ADDED_SHARE = 0.25  # of the items whose reference has asides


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


def generate_item(
    topics: Sequence[Topic], seed: str, number: int, relation: RelationName = "same"
) -> Item:
    """Item `number` of the endless series that `topics` and `seed` define."""
    block, place = divmod(number, BLOCK)
    level = place // 2 + 1
    # Each block starts one topic later, so that every topic meets every label and level in turn.
    start = Random(seed).randrange(2 * len(topics))
    topic = topics[(start + block + place) % len(topics)]
    whole = RELATIONS[relation].needs_every_fact
    id_list = topic.every_id if whole and (start + block // len(topics) + level) % 2 else None

    # The label plays no part in the texts, so nothing but the facts can give it away.
    rng = Random(f"{seed}/{number}")
    adds = not whole and rng.random() < _ADDED_SHARE
    reference, options = _write(topic, rng, level, id_list, whole=whole, changes=not adds)
    if not whole:
        reference, options = _with_asides(reference, options, rng, adds=adds)
    checked = options[number % 2]
    return Item(
        number=number,
        reference=reference.text,
        text=checked.text,
        label="fail" if checked.change else "pass",
        condition=EVERY_ID if id_list else RELATIONS[relation].condition,
        topic=topic.name,
        level=level,
        change=checked.change,
        facts=reference.facts,
        options=options,
        relation=relation,
    )


def _write(
    topic: Topic, rng: Random, level: int, id_list: str | None, *, whole: bool, changes: bool
) -> tuple[Statement, tuple[Statement, ...]]:
    wrong = OPTIONS_AT_LEVEL[level] - 1
    draw = draw_values(topic, rng, wrong=wrong, traps=level == 3, only=id_list, omissions=whole)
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

    edits = draw.edits if changes else [None] * wrong
    return reference.state(draw.right, rng), tuple(map(option, (None, *edits)))


def _with_asides(
    reference: Statement, options: Sequence[Statement], rng: Random, *, adds: bool
) -> tuple[Statement, tuple[Statement, ...]]:
    """Let the reference say more than any option. Each option gets one aside, so none is longer.

    With `adds`, what makes an option wrong is an aside that the reference lacks.
    """
    asides = draw_asides(rng, _STATED_ASIDES + len(options) - 1)
    stated, unstated = asides[:_STATED_ASIDES], asides[_STATED_ASIDES:]
    kept = rng.choice(stated)
    for aside in stated:
        reference = _followed(reference, aside, aside.in_reference)
    right, *wrong = (_followed(option, kept, kept.in_text) for option in options)
    if adds:
        wrong = [
            replace(
                _followed(option, aside, aside.in_text),
                change=Change("claim", "added claim", "", aside.in_text),
            )
            for option, aside in zip(options[1:], unstated, strict=True)
        ]
    return reference, (right, *wrong)


def _followed(statement: Statement, aside: Aside, sentence: str) -> Statement:
    facts = {**statement.facts, aside.fact: aside.in_reference}
    return replace(statement, text=f"{statement.text} {sentence}", facts=facts)
