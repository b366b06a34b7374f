"""The encoders of one training run: the shipped ones, or the user's, behind the cache."""

import hashlib
from pathlib import Path

from cuespan.errors import ModelError, require_extra
from cuespan.learn.cache import VectorCache
from cuespan.learn.model_folder import MANIFEST, fingerprint
from cuespan.learn.vectors import OUTPUT
from cuespan.tasks.posts.features import EncoderSource, Features


def features_with(encoder: str | None, cache: VectorCache) -> Features:
    """``encoder`` gives the sentence vectors: a folder or a hub name, or None for the shipped."""
    features = Features(cached=cache.wrap)
    if encoder is not None:
        features.vector_source = _source(encoder)
    return features


def _source(name: str) -> EncoderSource:
    if (Path(name) / MANIFEST).is_file():
        source = EncoderSource.at(Path(name))
        if OUTPUT not in source.encoder.encode("").outputs:
            raise ModelError(name, "is not an encoder of sentence vectors")
        return source
    require_extra("train", "--encoder", "torch", "transformers", "onnx")
    from cuespan.learn.pretrained import sentence_encoder

    encoder = sentence_encoder(name)
    # As a model folder's checksums give it, so that a saved copy is known for the same encoder.
    checksums = (hashlib.sha256(content).hexdigest() for content in encoder.files.values())
    return EncoderSource(fingerprint(sorted(checksums)), lambda: encoder)
