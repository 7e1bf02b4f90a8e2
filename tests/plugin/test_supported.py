import pytest

PAIRS = """reference,text,label
Ann paid $40 for 3 books.,Ann paid $40.,pass
Bo paid $50 for 4 books.,Bo paid $60.,fail
"""


@pytest.mark.parametrize(("relation", "accepted"), [("same", 0), ("supported", 1)])
def test_a_tasks_relation_reaches_literal(project, relation, accepted):
    project.write("pairs.csv", PAIRS)
    project.write("paid.judge.yaml", f"data: pairs.csv\nrelation: {relation}\n")
    assert project.run("paid.judge.yaml", "--judge-model=literal").ret == 0
    assert project.counts() == [("literal", "paid", "verdict", 1, 1, accepted, 1)]
