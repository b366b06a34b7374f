"""The shipped models on papers outside their training: recent PDFs, and later overview papers."""

import json
from difflib import SequenceMatcher

from cuespan import extract_task
from cuespan.tasks.descriptions.kinds import OVERVIEW, paper_kind
from training.arguments import parser
from training.paper_kinds import corpus_papers

ACCEPTED_SHARE = 0.6
_LEAST_MATCH = 20  # letters; shorter matches arise by chance


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def share_in(answer: str, sentences: list[str]) -> float:
    """How much of the answer's letters and digits lies in the sentences."""
    ours, covered = letters(answer), set()
    for sentence in sentences:
        matcher = SequenceMatcher(None, ours, letters(sentence), autojunk=False)
        for start, _, size in matcher.get_matching_blocks():
            if size >= min(_LEAST_MATCH, len(ours)):
                covered.update(range(start, start + size))
    return len(covered) / len(ours)


def main() -> None:
    data = parser(__doc__).parse_args().data
    folder = data / "recent-papers"
    keys = {k["file"]: k for k in map(json.loads, (folder / "key.jsonl").read_bytes().splitlines())}
    told_apart, accepted = [], []
    for path in sorted(folder.rglob("*.pdf")):
        found = extract_task(path, force=True)
        is_overview = path.parent.name == "overview"
        told_apart.append(found.is_overview == is_overview)
        if is_overview:
            share = share_in(found.description.text, keys[path.name]["acceptable"])
            accepted.append(share >= ACCEPTED_SHARE)
            print(f"{path.name}: {share:.0%} accepted: {found.description.text}")
    print(f"Answer accepted by the model-labelled key: {sum(accepted)} of {len(accepted)}")
    print(f"Overview or not: {sum(told_apart)} of {len(told_apart)}")
    later = [paper_kind(paper) == OVERVIEW for paper in corpus_papers(data, early=False)]
    print(f"NLPSharedTasks papers from 2016 on taken for overviews: {sum(later)} of {len(later)}")


if __name__ == "__main__":
    main()
