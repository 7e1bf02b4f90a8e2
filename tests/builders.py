"""Results for tests, with every field that a test does not name filled in consistently."""

from collections.abc import Iterable

from pytest_judge.records import FAIL, PASS, JudgeInfo, Result

LETTERS = "ABCDEF"


def make_result(**fields) -> Result:
    """A right verdict on a wrong text, unless `fields` say otherwise. The outcome follows."""
    item = fields.get("item", 0)
    model = fields.get("model", "tiny")
    label = fields.get("label", "fail")
    expected = fields.get("expected", PASS if label == "pass" else FAIL)
    answer = fields.get("answer", expected)
    finish = fields.get("finish", "stop")
    if answer is None:
        outcome = "unreadable" if finish == "stop" else "cut_off"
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
