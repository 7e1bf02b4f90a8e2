"""The ways of asking. Each has a template, the options that it offers and a reader."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from pytest_judge import graders
from pytest_judge.graders.scores import read_score
from pytest_judge.items.mutations.mutator import decoys
from pytest_judge.items.relations import RELATIONS, Relation
from pytest_judge.questions.orders import Turn, letters
from pytest_judge.questions.prompts import Prompt, write_messages
from pytest_judge.records import ChatRequest, Item, Question, Reading, RelationName
from pytest_judge.support.files import packaged
from pytest_judge.support.yaml_files import load_yaml

NONE_OF_THEM = RELATIONS["same"].no_option


@dataclass(frozen=True)
class Menu:
    """Options before shuffling. `right` and `passing` are indexes into `texts`."""

    texts: tuple[str, ...]
    right: int
    passing: int | None = None


@dataclass(frozen=True)
class Framing:
    template: Callable[[Relation], str]
    reader: Callable[..., Reading]
    menu: Callable[[Item], Menu] | None = None
    needs_rewording: bool = False  # so it measures a model, but cannot check real output
    customisable: bool = False  # takes the user's template, answer words and examples
    tuned: bool = False  # uses the relation's tuned prompt, unless the user words the question
    by_odds: bool = False  # one forward pass, whose score decides
    takes_pairs: bool = False  # it means something to a judge that sees only the pair


def _pick(item: Item) -> Menu:
    return Menu(tuple(option.text for option in item.options), right=0)


def _choice(item: Item) -> Menu:
    texts = _pick(item).texts
    return Menu(texts, right=0, passing=texts.index(item.text))


def _ab_verdict(item: Item) -> Menu:
    texts = ("Yes, it does.", RELATIONS[item.relation].denial)
    return Menu(texts, right=int(item.label == "fail"), passing=0)


def _contrast(item: Item) -> Menu:
    others = decoys(item.reference, item.text, item.relation)
    texts = (item.text, RELATIONS[item.relation].no_option, *others)
    return Menu(texts, right=int(item.label == "fail"), passing=0)


# The reference comes first and whatever is shuffled last, so that framings and runs share a prefix.
_PAIR = "Reference: {reference}\n\nText: {text}\n\n"
_VERDICT = _PAIR + "Reply {pass} if the text {condition}, or {fail} if not."
_IS_IT = _PAIR + "Is it true that the text {condition}? Reply with a letter.\n{options}"
_WHICH = "Reference: {reference}\n\nWhich option {condition}? Reply with its letter.\n{options}"

FRAMINGS: Mapping[str, Framing] = {
    "verdict": Framing(
        lambda _: _VERDICT, graders.read_verdict, customisable=True, takes_pairs=True
    ),
    "pick": Framing(lambda _: _WHICH, graders.read_choice, _pick, needs_rewording=True),
    "choice": Framing(lambda _: _WHICH, graders.read_choice, _choice, needs_rewording=True),
    "which-fact": Framing(lambda relation: _PAIR + relation.which_fact, graders.read_which_fact),
    "fact-by-fact": Framing(
        lambda relation: _PAIR + relation.fact_by_fact, graders.read_fact_by_fact
    ),
    "ab-verdict": Framing(lambda _: _IS_IT, graders.read_choice, _ab_verdict),
    "contrast": Framing(lambda _: _WHICH, graders.read_choice, _contrast),
    "scored": Framing(
        lambda _: _VERDICT,
        read_score,
        customisable=True,
        tuned=True,
        by_odds=True,
        takes_pairs=True,
    ),
}


def complete_prompt(name: str, custom: Prompt, relation: RelationName = "same") -> Prompt:
    """The prompt that a framing uses: the user's parts where it takes them, else its own."""
    framing = FRAMINGS[name]
    template = framing.template(RELATIONS[relation])
    if not framing.customisable:
        return Prompt(system=custom.system, condition=custom.condition, template=template)
    prompt = custom.model_copy(update={"template": custom.template or template})
    if not is_tuned(name, custom):
        return prompt
    tuned = load_yaml(packaged("tasks") / RELATIONS[relation].tuned_prompt, Prompt)
    examples = custom.examples if "examples" in custom.model_fields_set else tuned.examples
    # The tuned wording spells out the relation's condition, so it cannot ask the user's.
    return (prompt if custom.condition else tuned).model_copy(update={"examples": examples})


def is_tuned(name: str, custom: Prompt) -> bool:
    """Whether a framing starts from the relation's tuned prompt, and not from the user's words."""
    return FRAMINGS[name].tuned and custom.model_fields_set <= {"examples", "condition"}


def pose(name: str, prompt: Prompt, item: Item, turn: Turn, max_tokens: int) -> Question:
    """Put an item as a question. `prompt` comes from `complete_prompt`."""
    framing = FRAMINGS[name]
    options: dict[str, str] = {}
    expected, pass_letter = item.label.upper(), None
    if framing.menu:
        menu = framing.menu(item)
        # Where the label decides which option is right, both labels must get the same orders.
        order = letters(
            len(menu.texts), turn if framing.needs_rewording else replace(turn, offset=0)
        )
        options = dict(sorted(zip(order, menu.texts, strict=True)))
        expected = order[menu.right]
        pass_letter = None if menu.passing is None else order[menu.passing]
    request = ChatRequest(
        write_messages(prompt, item, options),
        max_tokens=1 if framing.by_odds else max_tokens,
        answers=prompt.words if framing.customisable else tuple(options),
        reference=item.reference,
    )
    return Question("", item, item.number, name, turn.run, request, expected, options, pass_letter)
