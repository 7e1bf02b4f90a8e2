"""A warm check of a one-sentence pair by nli-base, beside the same by smollm3-3b."""

import statistics
import time
from contextlib import closing
from pathlib import Path

from pytest_judge.deciding.design import Member
from pytest_judge.deciding.opinions import answer
from pytest_judge.engines.opening import open_engine
from pytest_judge.models.catalog import load_catalog
from pytest_judge.models.entries import ModelEntry
from pytest_judge.questions.framings import complete_prompt
from pytest_judge.questions.plans import task_item
from pytest_judge.questions.prompts import Prompt
from pytest_judge.questions.tasks import Task

PAIRS = 8


def seconds_a_check(entry: ModelEntry) -> float:
    """The median, one at a time, after a first check that loads the model."""
    member = Member(
        model=entry.name, framing="scored", prompt=complete_prompt("scored", Prompt()), max_tokens=1
    )
    times = []
    with closing(open_engine(entry)) as engine:
        for number in range(1 + PAIRS):
            item = task_item(Task(name="cost"), 202, number)
            began = time.perf_counter()
            answer(engine, member, [item])
            times.append(time.perf_counter() - began)
    return statistics.median(times[1:])


def main() -> None:
    catalog = load_catalog(Path.cwd())
    ours = seconds_a_check(catalog["nli-base"])
    print(f"nli-base: {1000 * ours:.0f} ms", flush=True)
    for precision in ("q8_0", "bf16"):
        other = seconds_a_check(catalog["smollm3-3b"].model_copy(update={"precision": precision}))
        print(f"smollm3-3b, {precision}: {1000 * other:.0f} ms, {other / ours:.0f}x", flush=True)


if __name__ == "__main__":
    main()
