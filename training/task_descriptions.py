"""Rebuild the shipped task description model.

First the encoder is fine-tuned on abstracts (about 10 minutes on one core; needs [train]). Then the
linear stages are fitted on all of NLPSharedTasks, with the ratings of its sentences.
"""

import tempfile
from pathlib import Path

from cuespan.learn.encoder import Encoder
from cuespan.learn.model_folder import SHIPPED, open_model
from cuespan.learn.schedule import Training
from cuespan.papers.corpus import read_corpus
from cuespan.tasks.descriptions.extract import Extractor
from cuespan.tasks.descriptions.systems.default.reading import Reader
from cuespan.tasks.descriptions.systems.default.system import Default
from training.arguments import parser

CREDIT = """They are the NLPSharedTasks corpus (CC BY 4.0), annotated by Anna Martin, Ted Pedersen
and Jennifer D'Souza. The published test papers are among them, so do not score this model on
them: `cuespan papers benchmark` refits it. It also learned from model-labelled ratings of their
sentences, and from invented sentences.

`python -m training.task_descriptions` rebuilds it."""


def main() -> None:
    arguments = parser(__doc__)
    encoder_choice = arguments.add_mutually_exclusive_group()
    encoder_choice.add_argument("--keep-encoder", action="store_true", help="skip the first step")
    encoder_choice.add_argument("--encoders", type=Path, help="written by training.task_encoder")
    options = arguments.parse_args()
    if options.keep_encoder:
        encoder = Encoder.load(open_model(SHIPPED / "papers", Extractor.kind))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            folder = options.encoders or Path(scratch)
            if not options.encoders:
                from training.task_encoder import build

                build(options.data, folder)
            encoder = Encoder.load(open_model(folder / "int8", "encoder"))
    examples = read_corpus(options.data / "nlpsharedtasks")
    system = Default.fit_with(examples, Training(), Reader(encoder))
    Extractor.fitted(system, examples, CREDIT).save(SHIPPED / "papers")


if __name__ == "__main__":
    main()
