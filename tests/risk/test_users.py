from dataclasses import replace

import numpy as np
import pytest
from invented_risk import rated

from cuespan.errors import CuespanWarning, InputError
from cuespan.learn.folds import stratified_folds
from cuespan.tasks.posts.pieces import sentences
from cuespan.tasks.risk.users import cohort_of, extremes, second_cohort, users_of
from cuespan.timelines.readers import read_timelines

CSSRS = ["supportive", "indicator", "ideation", "behavior", "attempt"]


def of_levels(levels):
    return [rated(f"u{at}", ["some words"], level) for at, level in enumerate(levels)]


def posted_in(user, subreddits, level):
    own = rated(user, ["some words"] * len(subreddits), level)
    posts = zip(own.posts, subreddits, strict=True)
    return replace(own, posts=tuple(replace(post, subreddit=name) for post, name in posts))


@pytest.mark.parametrize(
    ("given", "merged", "counts"),
    [
        (["severe", "no", "moderate", "low"], True, {"low": 2, "moderate": 1, "severe": 1}),
        (["severe", "no", "low"], False, {"no": 1, "low": 1, "severe": 1}),
        (CSSRS[::-1], True, {"low": 2, "moderate": 1, "severe": 2}),
        (CSSRS[::-1], False, dict.fromkeys(CSSRS, 1)),
        (["10", "9", "2"], True, {"2": 1, "9": 1, "10": 1}),
    ],
)
def test_levels_are_ordered_and_merged(given, merged, counts):
    assert [*cohort_of(of_levels(given), "f", merged=merged).counts.items()] == [*counts.items()]


def test_a_user_has_their_worst_level_and_systems_cannot_see_it():
    own = [rated("a", ["one"], level, id=level) for level in ("low", "severe", "moderate")]
    cohort = cohort_of([*own, rated("b", ["two"], "low")], "f")
    assert cohort.classes.tolist() == [1, 0]
    assert len(cohort.users[0].posts) == 3
    hidden = {(t.risk_level, t.original_risk_level) for u in cohort.users for t in u.timelines}
    assert hidden == {(None, None)}


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        ([None], "no user has a risk level"),
        (["no", "low"], "1 risk level; .*--levels original"),
        (["low", "3"], "not all of one scale"),
        (["low", "attempt"], "not all of one scale"),
        (["no", "minimal", "severe"], "above minimal; use --levels original"),
        ([str(level) for level in range(11)], "11 risk levels; give 2 to 10"),
    ],
)
def test_unusable_levels_are_refused(levels, message):
    with pytest.raises(InputError, match=f"^f: .*{message}"):
        cohort_of(of_levels(levels), "f")


@pytest.mark.parametrize(
    ("other", "reason"),
    [(rated("x", ["words"], None), "no risk level"), (rated("x", ["[removed]"], "low"), "no text")],
)
def test_users_who_teach_nothing_are_left_out_aloud(other, reason):
    with pytest.warns(CuespanWarning, match=f"{reason}.*: 1"):
        assert len(cohort_of([*of_levels(["low", "severe"]), other], "f").users) == 2


def test_levels_without_any_text_are_refused():
    with pytest.raises(InputError, match="no user with a risk level has any text"):
        cohort_of([rated(level, [" "], level) for level in ("low", "severe")], "f")


def test_subreddits_restrict_the_posts_however_they_are_spelled():
    timelines = [posted_in("a", ["Cats", "Dogs", "cats"], "low"), posted_in("b", ["Dogs"], "low")]
    users = users_of(timelines, "f", ["/r/CATS/"])
    assert [[post.id for post in user.posts] for user in users] == [["0", "2"], []]
    with pytest.raises(InputError, match="no post is in owls"):
        users_of(timelines, "f", ["owls"])
    with pytest.warns(CuespanWarning, match="no post is in owls"):
        users_of(timelines, "f", ["owls", "cats"])
    with pytest.raises(InputError, match="no post names its subreddit"):
        users_of(of_levels(["low"]), "f", ["cats"])


def test_a_second_set_leaves_out_the_main_users():
    first = cohort_of(of_levels(["low", "severe"]), "f")
    labels = {"u0": "case", "x": "case", "y": "control"}
    others = [rated(name, ["words"], None, [label]) for name, label in labels.items()]
    with pytest.warns(CuespanWarning, match="in the main data too are left out: 1"):
        assert [user.id for user in second_cohort(others, "g", first).users] == ["x", "y"]
    with pytest.raises(InputError, match="the user z has several labels"):
        second_cohort([rated("z", ["a", "b"], None, ["case", "control"])], "g", first)


def test_a_second_set_with_moments_is_labelled_by_the_worst_level():
    first = cohort_of(of_levels(["low", "severe"]), "f")
    given = [("x", "severe"), ("x", "low"), ("y", "low")]
    others = [rated(name, ["a", "b"], level, ["O", "IS"], id=name + level) for name, level in given]
    second = second_cohort(others, "g", first)
    assert [second.levels[at] for at in second.classes] == ["severe", "low"]


@pytest.mark.parametrize(
    ("levels", "ends"),
    [
        (["no", "low", "moderate", "severe"], ([0, 1], [3])),
        (CSSRS, ([0, 1], [3, 4])),
        (["1", "2", "3"], ([0], [2])),
        (["no", "low"], ([0, 1], [])),
        (["low", "moderate"], ([0], [])),
        (["moderate", "severe"], ([], [1])),
        (["minimal", "mild", "moderate", "high", "very high"], ([0, 1], [3, 4])),
    ],
)
def test_the_ends_of_a_scale(levels, ends):
    assert extremes(levels) == ends


def test_folds_test_everyone_once_and_spread_each_level():
    classes = np.repeat([0, 1, 2], [20, 11, 3])
    folds = list(stratified_folds(classes, 5, seed=0))
    assert sorted(at for _, test in folds for at in test) == list(range(34))
    assert all(sorted(train + test) == list(range(34)) for train, test in folds)
    counts = np.array([np.bincount(classes[test], minlength=3) for _, test in folds])
    assert np.ptp(counts, axis=0).tolist() == [0, 1, 1]
    assert folds != list(stratified_folds(classes, 5, seed=1))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" \n", []),
        (
            "It rained all day.Then the sun came out",
            ["It rained all day.", "Then the sun came out"],
        ),
        ("No. It rained all day. Oh well.", ["No. It rained all day. Oh well."]),
        ("la " * 50, [" ".join(["la"] * 25)] * 2),
    ],
)
def test_sentences_keep_every_word(text, expected):
    assert sentences(text) == expected


def test_all_of_cssrs_is_used(public_data):
    cohort = cohort_of(read_timelines(public_data("cssrs")), "f")
    assert cohort.counts == {"low": 207, "moderate": 171, "severe": 122}
