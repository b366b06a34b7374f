import pytest

from cuespan.tasks.cards.ranker import Candidate, Example, Ranker, load_rankers, marks, save_rankers


def mention(value, *words):
    return Candidate(value, marks("word", words), " ".join(words))


EXAMPLES = 20 * [
    Example([mention(30, "registered"), mention(12, "submitted"), mention(12, "other")], {12}),
    Example([mention(7, "registered"), mention(9, "other")], set()),
    Example([], set()),
]


def test_it_learns_to_choose_and_to_abstain():
    ranker = Ranker.fit(EXAMPLES)
    chosen = ranker.best([mention(5, "other"), mention(8, "registered"), mention(5, "submitted")])
    assert (chosen.value, chosen.evidence) == (5, "submitted")
    assert ranker.best([mention(8, "registered")]) is None
    assert ranker.best([]) is None


def test_mentions_of_a_value_add_up():
    ranked = Ranker({}).ranked([mention("a"), mention("b"), mention("b")])
    assert [(choice.value, choice.probability) for choice in ranked] == [("b", 0.5), ("a", 0.25)]


def test_several_values_are_not_rivals():
    ranker = Ranker.fit(EXAMPLES, several=True)
    found = [mention(1, "submitted"), mention(2, "registered"), mention(3, "submitted")]
    assert [choice.value for choice in ranker.accepted(found)] == [1, 3]
    assert ranker.accepted(found)[0].probability == pytest.approx(1, abs=0.2)


def test_a_feature_of_one_example_is_dropped():
    ranker = Ranker.fit([*EXAMPLES, Example([mention(1, "rare")], {1})])
    assert "word:rare" not in ranker.weights


def test_rankers_are_stored_exactly(tmp_path):
    rankers = {"teams": Ranker.fit(EXAMPLES)}
    save_rankers(tmp_path / "model", rankers, card="", data_fingerprint="")
    assert load_rankers(tmp_path / "model") == rankers
