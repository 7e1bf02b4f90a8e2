import hashlib

import pytest

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs import loading
from pytest_judge.items.pairs.loading import Pairs, parse_columns
from pytest_judge.records import Change, Item


def test_labelled_pairs_keep_their_order_and_count_once(load):
    content = "reference,text,label\na,b,fail\na,c,pass\na,b,NO\nd,,fail\n"
    assert load(content) == Pairs(
        items=(
            Item(2, "a", "b", "fail", "labelled"),
            Item(3, "a", "c", "pass", "labelled", group=2),
            Item(5, "d", "", "fail", "labelled"),
        ),
        notes=(
            "3 labelled pairs: 1 pass and 2 fail, unbalanced.",
            "Dropped 1 duplicate row.",
            "2 pairs share 1 reference, so they are not independent.",
        ),
        sha256=hashlib.sha256(content.encode()).hexdigest(),
    )


def test_other_columns_and_labels(load):
    option = "reference=Source doc,text=claim,label=gold,pass=ok,fail=no way,fail=UNSURE"
    pairs = load("claim,source_doc,gold\nb,a,OK\nd,c,no way\nf,e,unsure", option)
    assert [(item.reference, item.text, item.label) for item in pairs.items] == [
        ("a", "b", "pass"),
        ("c", "d", "fail"),
        ("e", "f", "fail"),
    ]


def test_only_wrong_texts_are_called_out(load):
    assert load("reference,text,label\na,b,0").notes == (
        "1 labelled pair: 0 pass and 1 fail, so nothing shows how often right texts are accepted.",
    )


@pytest.mark.parametrize(
    ("content", "option"),
    [
        ("reference,text\nIt was built,It was built.\nhi,hello", ""),
        ("reference,text,label\nIt was built,It was built.,1\nhi,hello,1", ""),
        ("row,reference,text,ok\n0,It was built,It was built.,yes\n1,hi,hello,yes", ""),
        ("reference,text,label\nIt was built,It was built.,0\nhi,hello,x", "label="),
    ],
)
def test_good_pairs_get_wrong_twins(load, content, option):
    pairs = load(content, option)
    change = Change("claim", "negated", "was built", "was not built")
    assert pairs.items == (
        Item(2, "It was built", "It was built.", "pass", "mutated"),
        Item(
            1_000_002,
            "It was built",
            "It was not built.",
            "fail",
            "mutated",
            change=change,
            group=2,
        ),
        Item(3, "hi", "hello", "pass", "mutated"),
    )
    assert pairs.notes == (
        "2 pairs taken as good, and 1 wrong text made by changing one fact.",
        "1 row gave nothing to change.",
    )


def test_a_twin_depends_on_the_seed_and_its_own_pair_alone(load):
    rows = [f"cost ${n}57 on Monday,on Monday cost ${n}57" for n in range(1, 9)]

    def texts(rows, seed):
        return {item.text for item in load("\n".join(["reference,text", *rows]), seed=seed).items}

    assert texts(rows, 0) == texts(rows[::-1], 0) != texts(rows, 1)


@pytest.mark.parametrize(
    ("content", "option", "message"),
    [
        ("label\na,b,1\nc,d,1\na,b,0\nc,d,0", "", "pass and fail in rows 2 and 4, rows 3 and 5"),
        ("label\na,b,1\nc,d,Hm", "", "row 3: unknown label 'hm'.*pass=VALUE,fail=VALUE"),
        ("label\na,b,0\nc,d,1", "pass=0", "row 3: unknown label '1'"),
        ("label\na,\u200b\0,1", "", "row 2: the text is empty"),
        ("label\n[],b,0", "", "row 2: the reference is empty"),
        ("label\na,b,0", "by=shop", "no column 'shop'"),
        ("label\n,b,0", "", "row 2: the reference is empty"),
        ("label\na, ,1", "", "row 2: the text is empty"),
        ("ok\na,b,yes\nc,d,no", "", "'ok' seems to hold labels. Use it with .* label=ok"),
        ("gold_label\na,b,A\nc,d,B", "", "'gold_label' seems to hold labels"),
        ("result\na,b,right\nc,d,wrong", "", "'result' seems to hold labels"),
        ("note\na,b,c", "label=gold", "no column 'gold'"),
        ("note\na,b,c", "pass=c", "no column 'label'"),
        ("label\na,b,0", "text=reference", "'reference' is named for two roles"),
    ],
)
def test_what_might_be_misread_is_refused(load, content, option, message):
    with pytest.raises(JudgeError, match=message):
        load(f"reference,text,{content}", option)


def test_parse_columns():
    assert parse_columns("reference=a, text = b c,label=d,pass=X,fail=Y,fail=Z,") == (
        {"reference": "a", "text": "b c", "label": "d"},
        {"X": "pass", "Y": "fail", "Z": "fail"},
    )


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("a,b", "cannot read 'a'"),
        ("text=", "cannot read 'text='"),
        ("refrence=a", "did you mean 'reference'"),
        ("cutoff=high", "cutoff takes a number"),
        ("label=,cutoff=3", "ignores all labels"),
        ("text=a,text=b", "text is given twice"),
        ("pass=a,fail=a", "'a' is both pass and fail"),
        ("pass=a,fail=A", "'A' is both pass and fail"),
    ],
)
def test_bad_column_options(load, option, message):
    with pytest.raises(JudgeError, match=message):
        load("reference,text,label\nx,y,a", option)


def test_spacing_case_and_unicode_form_make_no_new_row(load):
    pairs = load(
        "reference,text,label\nZoë paid,5 mW,1\nZOE\u0308  paid ,5\xa0mw,1\nZoë paid,5 MW,0"
    )
    assert [item.number for item in pairs.items] == [2, 4]


def test_twins_of_copies_are_copies(load):
    rows = [f"It was built (ticket {n}),It was built." for n in (17, 18)]
    pairs = load("\n".join(["reference,text", *rows]))
    assert [(item.number, item.group, item.original) for item in pairs.items] == [
        (2, None, None),
        (1_000_002, 2, None),
        (3, 2, 2),
        (1_000_003, 2, 1_000_002),
    ]


@pytest.mark.parametrize(
    ("content", "option", "is_unlabelled"),
    [("\na,b", "", True), ("\na,b", "label=", False), (",label\na,b,pass", "", False)],
)
def test_good_pairs_are_told_from_unlabelled_ones(load, content, option, is_unlabelled):
    assert load(f"reference,text{content}", option).is_unlabelled == is_unlabelled


def test_twins_are_made_for_the_relation(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "mutate", lambda text, reference, rng, relation: (relation, None))
    (tmp_path / "pairs.csv").write_text("reference,text\na,b")
    pairs = loading.load_pairs(
        tmp_path / "pairs.csv", columns={}, labels={}, seed=0, relation="supported"
    )
    assert [(item.text, item.relation) for item in pairs.items] == [
        ("b", "supported"),
        ("supported", "supported"),
    ]
