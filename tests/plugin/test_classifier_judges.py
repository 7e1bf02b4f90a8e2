import pytest
import tiny_classifiers


@pytest.fixture
def counting(project):
    tiny_classifiers.counting(project.path / "own")
    project.write("models.toml", '[models.own]\npath = "own/onnx/model.onnx"\npass_label = 1')
    return ["--judge-model=own", "--judge-data=pairs.csv"]


def test_a_classifier_is_measured_and_its_replies_are_stored(project, counting):
    project.write_pairs(12)
    assert project.run(*counting).ret == 0
    assert {(row["outcome"], row["stored"]) for row in project.results} == {("right", False)}
    assert project.run(*counting).ret == 0
    assert {(row["outcome"], row["stored"]) for row in project.results} == {("right", True)}


def test_the_listing_names_classifiers(project, counting):
    lines = ["  nli-base *0.18B *classifier *MIT", "  own *classifier"]
    project.run("--judge-list").stdout.fnmatch_lines(lines)
