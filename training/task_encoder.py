"""Fine-tune the task encoder on model-labelled abstracts. It sees no paper that is tested on."""

import random
from pathlib import Path

from cuespan.learn.finetune import export
from cuespan.learn.model_folder import fingerprint, save_model
from cuespan.learn.schedule import Schedule
from cuespan.papers.sentences import split_sentences
from cuespan.spans import Span
from training.abstracts import Abstract, load_abstracts
from training.arguments import parser
from training.task_network import Example, train_network

CHECKPOINT = "sentence-transformers/all-MiniLM-L6-v2"
SCHEDULE = Schedule(epochs=3, batch_size=16, learning_rate=1e-4, seed=0)
# Other papers' plain sentences are many and easy, so only a share of them is worth the time.
SHARE_OF_PLAIN = {"overview": 1.0, "system": 0.4}


def examples(abstracts: list[Abstract]) -> list[Example]:
    sampler = random.Random(SCHEDULE.seed)
    found = []
    for abstract in abstracts:
        for sentence in split_sentences(abstract.paper):
            if abstract.kind != "overview" and sentence.section < 0:
                continue
            whole, best = Span(sentence.start, sentence.end), abstract.span
            if best and best.overlap(whole):
                span = Span(best.start - whole.start, best.end - whole.start)
                found.append(Example(sentence.text, True, span))
            elif any(whole.overlap(other) for other in abstract.acceptable):
                found.append(Example(sentence.text, True, None))
            elif sampler.random() < SHARE_OF_PLAIN.get(abstract.kind, 0):
                found.append(Example(sentence.text, False, None))
    return found


def show(what: str, done: int, total: int) -> None:
    if done % 100 == 0:
        print(f"{what}: {done} of {total}", flush=True)


def build(data: Path, output: Path) -> None:
    """Write the model folders ``int8`` and, to measure what that costs, ``float``."""
    abstracts = load_abstracts(data, spans_only=True)
    taught = examples(abstracts)
    print(f"{len(taught)} sentences of {len(abstracts)} abstracts", flush=True)
    network = train_network(taught, CHECKPOINT, SCHEDULE, show)
    for name in ("int8", "float"):
        save_model(
            output / name,
            kind="encoder",
            system="task",
            files=export(network, int8=name == "int8").files,
            card=f"# Task encoder ({name})\n\n{CHECKPOINT}, fine-tuned on abstracts.\n",
            settings={"checkpoint": CHECKPOINT},
            data_fingerprint=fingerprint(example.text for example in taught),
        )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("output", type=Path)
    options = arguments.parse_args()
    build(options.data, options.output)


if __name__ == "__main__":
    main()
