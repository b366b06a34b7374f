"""The encoders of one training run: the shipped ones, or the user's, behind the cache."""

from cuespan.learn.cache import VectorCache
from cuespan.learn.embedding import named_encoder
from cuespan.tasks.posts.features import Features


def features_with(encoder: str | None, cache: VectorCache) -> Features:
    """``encoder`` gives the sentence vectors: a folder or a hub name, or None for the shipped."""
    features = Features(cached=cache.wrap)
    if encoder is not None:
        features.vector_source = named_encoder(encoder)
    return features
