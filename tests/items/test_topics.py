import re
from pathlib import Path

import pytest
import yaml

from pytest_judge.errors import JudgeError
from pytest_judge.items.generated.generator import generate_item
from pytest_judge.items.generated.topics import Topic, builtin_topics
from pytest_judge.support.yaml_files import load_yaml

LOANS = """\
name: loans
facts:
  reader: person
  genre: [poetry, history, [science fiction, sci-fi]]
  day: weekday
wordings:
  - "{reader} borrowed some {genre} on {day}."
  - "On {day}, some {genre} was borrowed by {reader}."
"""
SECOND = '"On {day}, some {genre} was borrowed by {reader}."'
GENRES = "[poetry, history, [science fiction, sci-fi]]"


def load(tmp_path, text):
    path = tmp_path / "topic.yaml"
    path.write_text(text, encoding="utf-8")
    return load_yaml(path, Topic)


def test_builtin_topics():
    assert list(builtin_topics()) == ["baking", "meetings", "payments", "shipments", "test-results"]


def test_the_short_forms_of_a_fact(tmp_path):
    topic = load(tmp_path, LOANS)
    assert topic.facts["reader"].kind == "person"
    assert topic.facts["genre"].values == (("poetry",), ("history",), ("science fiction", "sci-fi"))
    assert (topic.spare_values["genre"], topic.spare_values["day"]) == (2, 6)


def test_a_topic_survives_being_dumped(tmp_path):
    topic = load(tmp_path, LOANS)
    copy = Topic.model_validate_json(topic.model_dump_json())
    assert generate_item([copy], "s", 5) == generate_item([topic], "s", 5)


def test_the_documented_examples_make_items():
    page = (Path(__file__).parents[2] / "docs" / "topics.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    topics = [Topic.model_validate(yaml.safe_load(block)["topic"]) for block in blocks]
    assert [len(generate_item([topic], "s", 5).options) for topic in topics] == [6, 6]


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("weekday", "weekdy", 5, "unknown kind 'weekdy': did you mean 'weekday'?"),
        ("On {day}", "On {dey}", 8, "unknown fact 'dey': did you mean 'day'?"),
        ("On {day}", "On {}", 8, "unknown fact ''"),
        ("On {day}", "Today", 8, "this wording lacks {day}"),
        ("On {day}", "On {day", 8, "a brace has no partner"),
        ("On {day}", "On {day!r}", 8, "write {day}, or for a verb {day:paid|pay}"),
        ("On {day}", "On {day:a|b}", 8, "only a verb has forms"),
        ("day: weekday", "day: verb", 7, "give the verb once, with its past and base form"),
        (f"  - {SECOND}\n", "", 6, "give at least 2"),
        (SECOND, '"{reader} borrowed some  {genre} on {day}."', 6, "is given twice"),
        (GENRES, "[poetry]", 4, "give at least 2 values"),
        (GENRES, "[poetry, Poetry]", 4, "'poetry' is given twice"),
        (GENRES, "[poetry, '']", 4, "at least 1 character"),
        (GENRES, "{values: [a, b, c], several: true}", 2, "'genre' has too few values"),
        (GENRES, "{kind: person, values: [a, b]}", 4, "give either 'kind' or 'values'"),
        (GENRES, "{kind: number, between: [9, 2]}", 4, "the smaller bound first"),
        (GENRES, "{kind: verb, several: true}", 4, "a verb cannot be a list"),
        (GENRES, "{kind: person, severl: true}", 4, "did you mean 'several'?"),
        (GENRES, "date", 2, "a weekday and a date could contradict each other"),
        ("wordings:", "swap: [reader, genre]\nwordings:", 6, "need the same kind or values"),
        ("wordings:", "swap: [reader]\nwordings:", 6, "name two different facts"),
        ("wordings:", "swap: [reader, writer]\nwordings:", 6, "unknown fact 'writer'"),
        ("wordings:", "every_id: day\nwordings:", 6, "'day' must be {kind: order-id"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, old, new, line, message):
    with pytest.raises(JudgeError, match=f"topic.yaml, line {line}: .*{re.escape(message)}"):
        load(tmp_path, LOANS.replace(old, new))


def test_too_few_values_for_six_options(tmp_path):
    small = LOANS.replace("person", "[Ann, Bob]").replace("weekday", "[Monday, Friday]")
    with pytest.raises(JudgeError, match="needs 5 different wrong texts, and these facts allow 4"):
        load(tmp_path, small)
