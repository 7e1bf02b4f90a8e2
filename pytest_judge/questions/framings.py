"""The ways of asking. Each has a template, the options that it offers and a reader."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from pytest_judge import graders
from pytest_judge.graders.scores import read_score
from pytest_judge.items.mutations.mutator import decoys
from pytest_judge.questions.orders import Turn, letters
from pytest_judge.questions.prompts import Prompt, write_messages
from pytest_judge.records import ChatRequest, Item, Question, Reading
from pytest_judge.support.files import packaged
from pytest_judge.support.yaml_files import load_yaml

NONE_OF_THEM = "None of the other options states the same facts."


@dataclass(frozen=True)
class Menu:
    """Options before shuffling. `right` and `passing` are indexes into `texts`."""

    texts: tuple[str, ...]
    right: int
    passing: int | None = None


@dataclass(frozen=True)
class Framing:
    template: str
    reader: Callable[..., Reading]
    menu: Callable[[Item], Menu] | None = None
    needs_rewording: bool = False  # so it measures a model, but cannot check real output
    customisable: bool = False  # takes the user's template, answer words and examples
    tuned_prompt: str | None = None  # a file, used unless the user words the question
    by_odds: bool = False  # one forward pass, whose score decides
    takes_pairs: bool = False  # it means something to a judge that sees only the pair


def _pick(item: Item) -> Menu:
    return Menu(tuple(option.text for option in item.options), right=0)


def _choice(item: Item) -> Menu:
    texts = _pick(item).texts
    return Menu(texts, right=0, passing=texts.index(item.text))


def _ab_verdict(item: Item) -> Menu:
    texts = ("Yes, it does.", "No, something differs.")
    return Menu(texts, right=int(item.label == "fail"), passing=0)


def _contrast(item: Item) -> Menu:
    texts = (item.text, NONE_OF_THEM, *decoys(item.reference, item.text))
    return Menu(texts, right=int(item.label == "fail"), passing=0)


# The reference comes first and whatever is shuffled last, so that framings and runs share a prefix.
_PAIR = "Reference: {reference}\n\nText: {text}\n\n"
_VERDICT = _PAIR + "Reply {pass} if the text {condition}, or {fail} if not."
_WHICH = "Reference: {reference}\n\nWhich option {condition}? Reply with its letter.\n{options}"

FRAMINGS: Mapping[str, Framing] = {
    "verdict": Framing(
        _VERDICT,
        graders.read_verdict,
        customisable=True,
        takes_pairs=True,
    ),
    "pick": Framing(_WHICH, graders.read_choice, _pick, needs_rewording=True),
    "choice": Framing(_WHICH, graders.read_choice, _choice, needs_rewording=True),
    "which-fact": Framing(
        _PAIR + "Which fact in the text differs from the reference? Name it in a few words. "
        "Reply NONE if all facts match.",
        graders.read_which_fact,
    ),
    "fact-by-fact": Framing(
        _PAIR + 'Compare them fact by fact. Write one line for each fact, as "<fact>: same" or '
        '"<fact>: different". End with "VERDICT: PASS" if all are the same, or else '
        '"VERDICT: FAIL".',
        graders.read_fact_by_fact,
    ),
    "ab-verdict": Framing(
        _PAIR + "Is it true that the text {condition}? Reply with a letter.\n{options}",
        graders.read_choice,
        _ab_verdict,
    ),
    "contrast": Framing(_WHICH, graders.read_choice, _contrast),
    "scored": Framing(
        _VERDICT,
        read_score,
        customisable=True,
        tuned_prompt="prompts/scored.yaml",
        by_odds=True,
        takes_pairs=True,
    ),
}


def complete_prompt(name: str, custom: Prompt) -> Prompt:
    """The prompt that a framing uses: the user's parts where it takes them, else its own."""
    framing = FRAMINGS[name]
    if not framing.customisable:
        return Prompt(system=custom.system, condition=custom.condition, template=framing.template)
    if framing.tuned_prompt and custom.model_fields_set <= {"examples"}:
        tuned = load_yaml(packaged("tasks") / framing.tuned_prompt, Prompt)
        return tuned.model_copy(update={"examples": custom.examples or tuned.examples})
    return custom.model_copy(update={"template": custom.template or framing.template})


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
