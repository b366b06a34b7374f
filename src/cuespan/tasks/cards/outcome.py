"""What a task leaves for those who come later: its results, its resources and its data."""

from collections.abc import Sequence
from dataclasses import replace

from cuespan.papers.paper import Paper
from cuespan.tasks.cards.card import Card
from cuespan.tasks.cards.facts import choose, find_status, licence_candidates, size_candidates
from cuespan.tasks.cards.fields.passages import Passage
from cuespan.tasks.cards.ranker import shipped_rankers
from cuespan.tasks.cards.resources import find_resources
from cuespan.tasks.cards.results.stated import stated_ranking
from cuespan.tasks.cards.results.tables import Tables


def with_outcome(card: Card, paper: Paper, passages: Sequence[Passage]) -> Card:
    """A task that is only announced has no results, whatever its baselines' table looks like."""
    if not passages:
        return card
    rankers = shipped_rankers("card-results")
    status = find_status(passages, rankers["status"])
    if status.name == "completed":
        results = Tables(paper, passages).rankings(rankers)
        card = replace(card, results=results or stated_ranking(passages, rankers["score"]))
    return replace(
        card,
        resources=find_resources(paper, passages, card.year, rankers),
        data_size=choose(rankers["size"], size_candidates(passages)),
        licence=choose(rankers["licence"], licence_candidates(paper, passages)),
        status=status,
    )
