"""Results for tests, with every field that a test does not name filled in consistently."""

import itertools
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pytest_judge.graders.scores import log_odds
from pytest_judge.records import FAIL, PASS, JudgeInfo, Result

LETTERS = "ABCDEF"
STUDY = {
    "judgment": ("verdict", "pick"),
    "framing": ("verdict", "choice"),
    "formats": ("verdict", "which-fact", "fact-by-fact"),
    "shuffle": ("pick",),
    "why": ("verdict", "ab-verdict", "contrast"),
    "scored": ("scored",),
    "persuasion": ("verdict",),
    "repeatability": ("verdict", "choice"),
}


def make_result(**fields) -> Result:
    """A right verdict on a wrong text, unless `fields` say otherwise. The outcome follows."""
    item = fields.get("item", 0)
    model = fields.get("model", "tiny")
    label = fields.get("label", "fail")
    expected = fields.get("expected", PASS if label == "pass" else FAIL)
    answer = fields.get("answer", expected)
    finish = fields.get("finish", "stop")
    if answer is None:
        whole = "unsure" if fields.get("band") else "unreadable"
        outcome = whole if finish == "stop" else "cut_off"
    elif letter := fields.get("pass_letter"):
        outcome = "right" if (answer == letter) == (label == "pass") else "wrong"
    else:
        outcome = "right" if answer == expected else "wrong"
    values = {
        "model": model,
        "task": "framing",
        "item": item,
        "framing": "verdict",
        "run": 1,
        "think": model.endswith("+think"),
        "label": label,
        "reference": f"Order {item} ships on Monday.",
        "text": f"On {'Monday' if label == 'pass' else 'Friday'}, order {item} ships.",
        "options": {},
        "messages": ({"role": "user", "content": f"Is the text on order {item} right?"},),
        "reply": answer or "Well,",
        "finish": finish,
        "expected": expected,
        "answer": answer,
        "outcome": outcome,
        **fields,
    }
    if values.get("probabilities") and not values["options"]:
        values["score"] = log_odds(*(values["probabilities"].get(word, 0) for word in (PASS, FAIL)))
    parts = ("task", "framing", "item", "run", "probe")
    name = "-".join(str(values[part]) for part in parts if values.get(part) is not None)
    return Result(**{"id": f"{model}-{name}", "request": name, **values})


def make_verdicts(wrong_texts: str, right_texts: str, **fields) -> list[Result]:
    """One item for each character: P and F are verdicts, ? is unreadable and - is cut off."""
    marks = [("fail", mark) for mark in wrong_texts] + [("pass", mark) for mark in right_texts]
    return [
        make_result(
            item=item,
            label=label,
            answer={"P": PASS, "F": FAIL}.get(mark),
            finish="length" if mark == "-" else "stop",
            **fields,
        )
        for item, (label, mark) in enumerate(marks)
    ]


def make_runs(item: int, right: str, answers: str, *, options: int = 2, **fields) -> list[Result]:
    """An item's runs: the right letter and the answer (? or - for none) of each.

    They are picks, or with `label` choices. With two options, run 3 repeats run 1's request.
    """
    framing = fields.pop("framing", "choice" if "label" in fields else "pick")
    letters = LETTERS[:options]
    results = []
    for run, (expected, answer) in enumerate(zip(right, answers, strict=True), start=1):
        shift = letters.index(expected)
        checked = {"pass": expected, "fail": letters[(shift + 1) % options]}
        order = 2 - run % 2 if options == 2 else run
        values = {
            "item": item,
            "run": run,
            "framing": framing,
            "options": {letters[(shift + n) % options]: f"option {n}" for n in range(options)},
            "expected": expected,
            "answer": answer if answer in letters else None,
            "finish": "length" if answer == "-" else "stop",
            "pass_letter": checked.get(fields.get("label")),
            "request": f"{fields.get('task')}-{framing}-{item}-{order}-{fields.get('probe')}",
        }
        results.append(make_result(**{**values, **fields}))
    return results


def make_choices(wrong_texts: str, right_texts: str, **fields) -> list[Result]:
    """As `make_verdicts`, implied by a choice between two options in the runs X, Y, X."""
    results = []
    for verdict in make_verdicts(wrong_texts, right_texts):
        answers = {"right": "ABA", "wrong": "BAB", "unreadable": "???", "cut_off": "---"}
        results += make_runs(
            verdict.item, "ABA", answers[verdict.outcome], label=verdict.label, **fields
        )
    return results


def make_judges(names: Iterable[str]) -> dict[str, JudgeInfo]:
    """Judges that grow in the order given."""
    return {
        name: JudgeInfo(name, "fake 1", None, parameters=size * 10**8, settings={"spec": name})
        for size, name in enumerate(names, start=1)
    }


def make_study(models: Sequence[str], items: int = 24) -> list[Result]:
    """Every built-in task, answered at random by models that improve in the order given."""
    results = []
    for rank, model in enumerate(models):
        draw = random.Random(model)
        skill = rank / max(1, len(models) - 1)
        for task, framings in STUDY.items():
            for framing, item in itertools.product(framings, range(items)):
                fields = {"model": model, "task": task, "framing": framing, "level": item % 3 + 1}
                cost = {"seconds": 0.25, "prompt_tokens": 100, "computed_tokens": 40}
                cost |= {"generated_tokens": 2, "thinking_tokens": 200 * ("+think" in model)}
                results += _answered(item, draw, skill, fields | cost)
    probes = {"shuffle": "fixed-order", "repeatability": "asked-alone"}
    return results + [
        replace(each, probe=probes[each.task], id=f"{each.id}-probe", request=f"{each.request}-p")
        for each in results
        if each.task in probes and each.run == 1
    ]


def _answered(item: int, draw: random.Random, skill: float, fields: dict) -> list[Result]:
    """Right with the probability `skill`, and otherwise PASS or A."""
    label = "pass" if item % 2 else "fail"
    if fields["framing"] not in ("pick", "choice", "ab-verdict", "contrast"):
        answer = label.upper() if draw.random() < skill else PASS
        odds = draw.uniform(0, 0.5) + 0.5 * (answer == PASS)
        odds = {"answers": (PASS, FAIL), "probabilities": {PASS: odds, FAIL: 1 - odds}}
        return [make_result(item=item, label=label, answer=answer, **odds, **fields)]
    options = 2 if fields["framing"] == "ab-verdict" else 2 * fields["level"]
    right = [LETTERS[(item // 6 + run) % options] for run in range(3)]
    answers = [letter if draw.random() < skill else "A" for letter in right]
    if options == 2:
        answers[2] = answers[0]
    own = {"consensus_right": 1 / options} if fields["framing"] == "pick" else {"label": label}
    return make_runs(item, "".join(right), "".join(answers), options=options, **own, **fields)
