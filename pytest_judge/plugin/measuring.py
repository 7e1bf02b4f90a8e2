"""Measuring: a test for each model and question. This part also runs in each xdist worker."""

import functools
import itertools
import json
from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from pytest_judge.analysis.audit.checks import quick_checks
from pytest_judge.analysis.summary import TaskInfo
from pytest_judge.errors import CrashError, JudgeError
from pytest_judge.items.pairs.loading import parse_columns
from pytest_judge.plugin import task_test
from pytest_judge.plugin.collection import SUFFIXES, TaskCollection
from pytest_judge.plugin.console import as_collection_error, as_usage_error, say
from pytest_judge.plugin.judges import make_judges, worker_count
from pytest_judge.plugin.locations import shown
from pytest_judge.plugin.settings import Settings
from pytest_judge.questions.framings import FRAMINGS
from pytest_judge.questions.grading import question_id
from pytest_judge.questions.plans import write_questions
from pytest_judge.questions.tasks import Task, builtin_task_files
from pytest_judge.records import Question
from pytest_judge.reports.results_file import to_row
from pytest_judge.running.judge import Judge
from pytest_judge.support.printing import harmless


@dataclass(frozen=True, order=True)
class _Asked:
    """What a test asks. Sorts into the order of running."""

    place: tuple[int, bool, int]
    judge: Judge = field(compare=False)
    question: Question = field(compare=False)
    group: str = field(compare=False)


_ASKED = pytest.StashKey[_Asked]()
_COLLECTED = ("planned", "has_own_tests", "has_task_files", "notes")


class TaskFile(pytest.Module):
    """A YAML file that stands for the packaged test module, so that it has real fixtures."""

    def __init__(self, *, measuring: Measuring, **node: Any) -> None:
        super().__init__(**node)
        self._measuring = measuring
        self.questions: Sequence[Question] = ()

    def collect(self) -> list[pytest.Item | pytest.Collector]:
        with as_collection_error():
            task = self._measuring.task_at(self.path)
            self.questions = self._measuring.questions(task, self.path) if task else ()
            self._measuring.has_task_files = True
        return list(super().collect()) if self.questions else []

    def funcnamefilter(self, name: str) -> bool:
        return name == task_test.test_judge.__name__

    def _getobj(self) -> ModuleType:
        return task_test


class Measuring(TaskCollection):
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        super().__init__(config, settings)
        self.judges = make_judges(config, settings, functools.partial(say, config))
        self.planned = 0  # before any selection
        self.has_own_tests = self.has_task_files = False
        self.tasks: dict[str, TaskInfo] = {}
        self._count = itertools.count()
        self._shards: dict[object, int] = {}
        self._batches: dict[str, list[Question]] = {}

    def make_node(self, parent: pytest.Collector, **place: Any) -> TaskFile:
        return TaskFile.from_parent(parent, measuring=self, **place)

    def questions(self, task: Task, path: Path | None = None) -> list[Question]:
        """A task's questions in each thinking mode, if any judge can be asked them."""
        # A shuffled framing is three questions an item, which would be written for nobody.
        on_pairs = tuple(name for name in task.framings if FRAMINGS[name].takes_pairs)
        if on_pairs and not any(judge.chats for judge in self.judges):
            task = task.model_copy(update={"framings": on_pairs})
        sheet = write_questions(task, self.settings.plan)
        self.notes += sheet.notes
        if path:
            self.tasks[task.name] = self._describe(task, path, sheet.questions)
        if sheet.questions and not task.data:
            for finding in quick_checks(sheet.questions):
                if not finding.passed:
                    raise JudgeError(
                        f"the task {task.name} fails the check {finding.check!r}: "
                        f"{finding.detail} Mend its topic; --judge-audit shows every check."
                    )
        questions = [
            replace(question, request=replace(question.request, think=True)) if think else question
            for think in (False, True)
            for question in sheet.questions
            if any(self._takes(judge, question, think) for judge in self.judges)
        ]
        if not questions:
            self.notes.append(f"{task.name} was left out: these judges are given only the pair.")
        return questions

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if "judge_model" in metafunc.fixturenames:
            self.has_own_tests |= not metafunc.definition.getparent(TaskFile)
            names = [judge.name for judge in self.judges]
            metafunc.parametrize("judge_model", self.judges, indirect=True, ids=names)
        if "judge_item" in metafunc.fixturenames:
            if file := metafunc.definition.getparent(TaskFile):
                questions, ids = file.questions, [question_id(each) for each in file.questions]
            else:
                questions = self._questions_for_own_tests()
                ids = [f"{each.task}-{question_id(each)}" for each in questions]
            metafunc.parametrize("judge_item", questions, indirect=True, ids=ids)

    @pytest.hookimpl(wrapper=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        made = yield
        if not isinstance(made, list):
            return made
        tests = [test for test in made if self._adopt(test)]
        if isinstance(collector, TaskFile):
            self.planned += len(tests)
        return tests

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        """Whatever else reorders tests, each model is loaded once and gets the same batches."""
        yield
        places = [place for place, test in enumerate(items) if _ASKED in test.stash]
        tests = sorted((items[place] for place in places), key=lambda test: test.stash[_ASKED])
        for place, test in zip(places, tests, strict=True):
            items[place] = test
            asked = test.stash[_ASKED]
            self._batches.setdefault(asked.group, []).append(asked.question)

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if asked := item.stash.get(_ASKED, None):
            asked.judge.expect(self._batches.pop(asked.group, ()))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if call.excinfo and call.excinfo.errisinstance(CrashError):
            item.session.shouldfail = "the judge crashed"
        if call.when == "call" and (result := item.stash.get(task_test.RESULT, None)):
            del item.stash[task_test.RESULT]
            # xdist carries only plain values, and dies on half of a surrogate pair.
            report.judge_row = json.dumps(to_row(result))  # type: ignore[attr-defined]
            report.judge_outcome = result.outcome  # type: ignore[attr-defined]
            answer = result.answer and harmless(result.answer)
            grade = {"outcome": result.outcome, "expected": result.expected, "answer": answer}
            item.user_properties += grade.items()
            if result.row_id:
                item.user_properties.append(("row_id", harmless(result.row_id)))
        return report

    def pytest_sessionfinish(self) -> None:
        if hasattr(self.config, "workeroutput"):
            collected = {name: getattr(self, name) for name in _COLLECTED}
            tasks = [asdict(task) for task in self.tasks.values()]
            self.config.workeroutput["judge"] = (collected, tasks)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """Only the workers collect."""
        if output := getattr(node, "workeroutput", {}).get("judge"):
            collected, tasks = output
            vars(self).update(collected)
            self.tasks = {task["name"]: TaskInfo(**task) for task in tasks}

    def _describe(self, task: Task, path: Path, questions: Sequence[Question]) -> TaskInfo:
        config, settings = self.config, self.settings
        file = str(shown(config, path)) if path.name.lower().endswith(SUFFIXES) else None
        arguments = [file] if file else []
        if settings.data:
            arguments.append(f"--judge-data={shown(config, settings.data)}")
        if settings.data and settings.columns:
            arguments.append(f"--judge-columns={settings.columns}")
        if settings.relation:
            arguments += ["--judge-relation", task.relation]
        items = {each.number: each.item for each in questions if each.item}
        distinct = Counter({item.copy_group: item.label for item in items.values()}.values())
        columns, labels = parse_columns(task.columns)
        names_labels = bool(labels or columns.keys() & {"label", "cutoff"})
        return TaskInfo(
            name=task.name,
            framings={each.framing: _gives_verdict(each) for each in questions},
            file=file,
            data=str(shown(config, task.data)) if task.data else None,
            distinct_texts=(distinct["fail"], distinct["pass"]),
            is_sample=bool(task.data) and len(items) == (settings.plan.items or task.items),
            is_unlabelled=not names_labels and any(i.source == "mutated" for i in items.values()),
            arguments=tuple(arguments),
        )

    def _takes(self, judge: Judge, question: Question, think: bool) -> bool:
        modes = judge.thinking_modes(self.settings.think)
        # One forward pass leaves no room to think, so `scored` is asked once, without if it can be.
        if question.request.wants_odds:
            modes = judge.thinking_modes((False,))
        return think in modes and judge.takes(question)

    def _adopt(self, test: pytest.Item) -> bool:
        """Note what a test asks. False if its model cannot be asked its question."""
        params = test.callspec.params if hasattr(test, "callspec") else {}
        judge, question = params.get("judge_model"), params.get("judge_item")
        if not (isinstance(judge, Judge) and isinstance(question, Question)):
            return True
        if not self._takes(judge, question, question.request.think):
            return False
        # Questions on one reference share their prefix, so they go to one worker.
        shared = question.request.reference or question.request.messages
        shard = self._shards.setdefault(shared, len(self._shards) % worker_count(self.config))
        model = self.judges.index(judge)
        group = f"judge{model}.{shard}"
        place = (model, question.request.alone, next(self._count))
        test.stash[_ASKED] = _Asked(place, judge, question, group)
        if hasattr(self.config, "workerinput"):
            test.add_marker(pytest.mark.xdist_group(group))
        return True

    def _questions_for_own_tests(self) -> list[Question]:
        settings = self.settings
        with as_usage_error():
            defaults = [builtin_task_files()[name] for name in self.default_tasks]
            paths = self.builtin_files() or ([settings.data] if settings.data else defaults)
            tasks = filter(None, map(self.task_at, paths))
            return [question for task in tasks for question in self.questions(task)]


def _gives_verdict(question: Question) -> bool:
    return question.pass_letter is not None or (question.item is not None and not question.options)
