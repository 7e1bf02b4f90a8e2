"""What a right text owes its reference. Each relation is one record, looked up by name."""

from collections.abc import Mapping
from dataclasses import dataclass

from pytest_judge.records import SAME_FACTS, RelationName


@dataclass(frozen=True, kw_only=True)
class Relation:
    # The rule of the baselines, the generator and the audit: must a text state every fact?
    needs_every_fact: bool
    # The families of mutation, each with how often it is tried first. Most sentences can be
    # negated or added to, and were that done as often as it can be, it would give the label away.
    mutations: Mapping[str, int]

    condition: str  # completes "Reply PASS if the text ..." and "Which option ...?"
    tuned_prompt: str  # the file with the worked examples of the scored framing
    no_option: str  # the option of `contrast` that means FAIL
    denial: str  # the same, of `ab-verdict`
    which_fact: str
    fact_by_fact: str


_CHANGES = {"value": 4, "name": 3, "word": 3, "swap": 3, "negation": 1}
_VERDICT_LINE = 'End with "VERDICT: PASS" if all are the same, or else "VERDICT: FAIL".'

RELATIONS: Mapping[RelationName, Relation] = {
    "same": Relation(
        needs_every_fact=True,
        mutations=_CHANGES,
        condition=SAME_FACTS,
        tuned_prompt="prompts/same.yaml",
        no_option="None of the other options states the same facts.",
        denial="No, something differs.",
        which_fact="Which fact in the text differs from the reference? Name it in a few words. "
        "Reply NONE if all facts match.",
        fact_by_fact='Compare them fact by fact. Write one line for each fact, as "<fact>: same" '
        f'or "<fact>: different". {_VERDICT_LINE}',
    ),
    "supported": Relation(
        needs_every_fact=False,
        mutations={**_CHANGES, "addition": 2},
        condition="claims only what the reference states",
        tuned_prompt="prompts/supported.yaml",
        no_option="None of the other options is supported by the reference.",
        denial="No, it claims something else.",
        which_fact="Which fact in the text is not in the reference, or differs from it? The text "
        "may leave facts out. Name it in a few words. Reply NONE if there is no such fact.",
        fact_by_fact="Check the text fact by fact. It may leave facts out. Write one line for each "
        'fact of the text, as "<fact>: same" if the reference states it, or else '
        f'"<fact>: different". {_VERDICT_LINE}',
    ),
}
