"""Submissions that invite a wrong score: each gets the right one, or is refused."""

import pytest

from cuespan import CuespanError, score_moments
from cuespan.errors import CuespanWarning

HEADER = "timeline_id,post_id,label"


@pytest.fixture
def gold(write):
    rows = ["1,1,IS,low", "1,2,O,low", "2,3,IE,severe"]
    return write("gold.csv", "user_id,post_id,label,risk_level", *rows)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["post_id,label,prediction", "1,IS,", "2,O,", "3,IE,"], "3 predictions with an unknown"),
        (["post_id,Switch,Escalation,pred", "1,S,0,", "2,0,0,", "3,0,E,"], "unknown label"),
        (["user_id,risk_level,prediction", "1,low,", "2,severe,"], "unknown label"),
        (["user_id,risk_level,label", "1,low,severe", "2,severe,low"], "they differ"),
        ([HEADER, "01,1,IS", "01,2,O", "02,3,IE"], "leading zeros"),
    ],
)
def test_a_copy_of_the_gold_is_not_taken_for_predictions(cuespan, write, gold, lines, message):
    outcome = cuespan("score", gold, write("said.csv", *lines))
    assert outcome.status == 2
    assert message in outcome.err


def test_predictions_win_in_a_folder(score, write, gold):
    write("said/1.csv", f"{HEADER},prediction", "1,1,IS,O", "1,2,O,O")
    folder = write("said/2.csv", f"{HEADER},prediction", "2,3,IE,O").parent
    assert score(gold, folder)["post"]["O"]["precision"] == pytest.approx(1 / 3)


def test_predictions_win_over_levels_in_a_table_of_posts(score, write, gold):
    rows = ["1,1,low,severe", "1,2,low,severe", "2,3,severe,low"]
    said = write("said.csv", "user_id,post_id,risk_level,prediction", *rows)
    assert score(gold, said, "--task", "risk")["risk"]["micro"]["f1"] == 0
    chosen = ("--predicted-column", "risk_level=risk_level")
    assert score(gold, said, "--task", "risk", *chosen)["risk"]["micro"]["f1"] == 1


def test_users_and_posts_that_are_both_numbered(score, write, gold):
    of_posts = write("a.csv", "id,label", "1,IS", "2,O", "3,IE")
    of_users = write("b.csv", "id,label", "1,low", "2,severe")
    assert [found["task"] for found in score(gold, of_posts, of_users)] == ["moments", "risk"]


def test_posts_with_no_ids_on_one_day(cuespan, score, write):
    rows = ["u,2024-01-01,IS,Zebra", "u,2024-01-01,O,Apple"]
    gold = write("g.csv", "user_id,date,label,text", *rows)
    said = write("s.csv", "user_id,date,mine,text", *rows[::-1])
    assert score(gold, said, "--predicted-column", "prediction=mine")["post"]["IS"]["f1"] == 1
    bare = write("bare.csv", "user_id,date,label", "u,2024-01-01,IS", "u,2024-01-01,O")
    assert "share their time with another: 2" in cuespan("score", gold, bare).err
    assert "matched by their order: 2" in cuespan("score", bare, bare).err


def test_times_cannot_be_matched_to_gold_that_has_none(cuespan, write):
    gold = write("g.csv", "user_id,label", "u,IS", "u,O")
    said = write("s.csv", "user_id,date,label", "u,2024-01-02,IS", "u,2024-01-01,O")
    assert cuespan("score", gold, said).status == 2


@pytest.mark.parametrize(
    ("first", "second", "labels"), [("0 0", "0 1", ["0", "1"]), ("Up Up", "up low", ["low", "Up"])]
)
def test_files_of_the_gold_that_spell_a_label_apart(score, write, first, second, labels):
    for name, cells in {"a": first, "b": second}.items():
        rows = (f"{name},{at},{label}" for at, label in enumerate(cells.split()))
        folder = write(f"gold/{name}.csv", HEADER, *rows).parent
    found = score(folder, folder)
    assert (list(found["confusion"]), found["post"]["macro"]["f1"]) == (labels, 1)


def test_labels_limit_and_order_risk_levels(cuespan, score, write, gold):
    said = write("s.csv", "user_id,label", "1,No", "2,severe")
    assert list(score(gold, said, "--labels", "Severe,low")["confusion"]) == ["severe", "low"]
    assert "does not name" in cuespan("score", gold, said, "--labels", "low,moderate").err


def test_classes_that_merge_into_one_level(cuespan, score, write):
    gold = write("g.csv", "user_id,label", "u,A", "v,B")
    said = write("s.csv", "user_id,label", "u,B", "v,A")
    assert "--levels original" in cuespan("score", gold, said).err
    assert score(gold, said, "--levels", "original")["risk"]["micro"]["f1"] == 0


def test_a_post_with_both_labels_leaves_the_others_as_they_are():
    gold = ["IS+IE", "IS", "IE", "O"]
    assert score_moments(gold, ["is+ie", "ISB", "ie", 0], edition=2026).combined == 1
    assert score_moments(["IS", "IS", "IE", "O"], gold).post["macro"].f1 == 1
    with pytest.raises(CuespanError, match="unknown label"):
        score_moments(gold, ["IS+IE", "IS", "IE", "XX"], edition=2026)


@pytest.mark.parametrize("given", [{"t": ["O"]}, [{"O", "IS"}], {"O", "IS"}])
def test_keys_are_not_scored_as_labels(given):
    with pytest.raises(TypeError, match="in lists"):
        score_moments(given, given)


def test_slips_in_plain_lists():
    assert score_moments([[], ["IS"]], [[], ["IS"]]).post["IS"].f1 == 1
    with pytest.raises(TypeError, match="as a list"):
        score_moments(["O"], ["O"], labels="O,IS")
    with pytest.warns(CuespanWarning, match="kept as your own"):
        score_moments(["O", "IS", "SI"], ["O", "IS", "O"])
