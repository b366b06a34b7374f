"""The default system against BERT-base over every sentence: same papers, one core each."""

import time

import torch
import transformers

from cuespan.papers.corpus import read_corpus
from cuespan.tasks.descriptions.extract import load_extractor
from training.arguments import parser

BATCH = 16


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--papers", type=int, default=10)
    arguments.add_argument("--bert", default="google-bert/bert-base-cased")
    options = arguments.parse_args()
    corpus = [example.document for example in read_corpus(options.data / "nlpsharedtasks")]
    warm_up, *documents = corpus[:: len(corpus) // (options.papers + 1)][: options.papers + 1]
    torch.set_num_threads(1)
    tokenizer = transformers.AutoTokenizer.from_pretrained(options.bert)
    bert = transformers.AutoModel.from_pretrained(options.bert).eval()
    system = load_extractor(None).system
    system.predict(warm_up)
    ours = theirs = 0.0
    for document in documents:
        started = time.perf_counter()
        system.predict(document)
        ours += time.perf_counter() - started
        started = time.perf_counter()
        # Batches of like length spare BERT most of its padding.
        texts = sorted((sentence.text for sentence in document.sentences), key=len)
        with torch.inference_mode():
            for first in range(0, len(texts), BATCH):
                batch = texts[first : first + BATCH]
                bert(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt"))
        theirs += time.perf_counter() - started
    count = len(documents)
    print(f"Default: {ours / count:.3f} s a paper. BERT-base: {theirs / count:.1f} s a paper.")
    print(f"{theirs / ours:.0f} times faster, on {count} papers")


if __name__ == "__main__":
    main()
