"""``papers extract --card`` as a batch job.

The rules and the model are imported where they run: the parent process has no use for them.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path

from cuespan.papers.jobs import PaperJob, Record
from cuespan.papers.paper import Paper
from cuespan.tasks.descriptions.job import extraction


def cards(top: int, force: bool, model: Path | None) -> PaperJob:
    job = extraction(top, force, model)
    return replace(
        job,
        record=partial(_card, top, force, model),
        failed_record=_failed_card,
        options={**job.options, "--card": True},
        prose_only=False,
    )


def _card(top: int, force: bool, model: Path | None, paper: Paper) -> Record:
    from cuespan.tasks.cards.extract import extract_card

    return extract_card(paper, top=top, force=force, model=model).record()


def _failed_card(source: str, paper_id: str, error: str) -> Record:
    from cuespan.tasks.cards.card import failed_card_record

    return failed_card_record(source, paper_id, error)
