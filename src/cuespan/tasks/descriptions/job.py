"""``papers extract`` as a batch job."""

from functools import partial
from pathlib import Path

from cuespan.batch import folder_stamp
from cuespan.papers.jobs import PaperJob, Record
from cuespan.papers.paper import Paper


def extraction(top: int, force: bool, model: Path | None) -> PaperJob:
    # The model's libraries are imported where they run: the parent process has no use for them.
    options = {
        "command": "papers extract",
        "--top": top,
        "--force": force,
        "--card": False,
        "--model": folder_stamp(model),
    }
    record, prepare = partial(_extract, top, force, model), partial(_load, model)
    return PaperJob(record, _failed_extraction, options, prepare, prose_only=True)


def _extract(top: int, force: bool, model: Path | None, paper: Paper) -> Record:
    from cuespan.tasks.descriptions.extract import extract_task

    return extract_task(paper, top=top, force=force, model=model).record()


def _load(model: Path | None) -> None:
    from cuespan.tasks.descriptions.extract import load_extractor

    load_extractor(model)


def _failed_extraction(source: str, paper_id: str, error: str) -> Record:
    from cuespan.tasks.descriptions.extract import failed_record

    return failed_record(source, paper_id, error)
