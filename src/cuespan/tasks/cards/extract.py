"""From a paper to its card."""

from cuespan.errors import PathLike
from cuespan.experiment.model import Model
from cuespan.papers.paper import Paper
from cuespan.papers.readers import read_paper
from cuespan.tasks.cards.card import Card
from cuespan.tasks.cards.fields import make_card
from cuespan.tasks.descriptions.extract import extract_task


def extract_card(
    paper: Paper | PathLike,
    *,
    top: int = 1,
    force: bool = False,
    model: Model | PathLike | None = None,
) -> Card:
    """The facts of a shared task, each with its source. The options are ``extract_task``'s."""
    if not isinstance(paper, Paper):
        paper = read_paper(paper)
    return make_card(paper, extract_task(paper, top=top, force=force, model=model))
