"""What a search needs of every card, held in memory."""

import sqlite3
from dataclasses import replace

import msgspec
import numpy as np

from cuespan.catalog.filters import Facet
from cuespan.catalog.meaning import Vectors, card_vectors, encoder_name, stored_vectors
from cuespan.catalog.store import stored_card
from cuespan.errors import warn
from cuespan.tasks.cards.card import Card, Series, Source
from cuespan.tasks.cards.editions import link_editions


class _Listing(msgspec.Struct):
    id: str
    title: str
    authors: list[str]
    year: int | None
    venue: str | None
    series: str | None
    series_key: str | None
    languages: list[str]
    metrics: list[str]
    topics: list[str]


class Index:
    def __init__(self, connection: sqlite3.Connection) -> None:
        rows = connection.execute("SELECT number, record FROM cards")
        cards = {number: msgspec.json.decode(record, type=_Listing) for number, record in rows}
        self.numbers = sorted(
            cards, key=lambda n: (-(cards[n].year or 0), cards[n].title.casefold(), cards[n].id)
        )
        """Newest first."""
        self.cards = {number: cards[number] for number in self.numbers}
        listings = list(self.cards.values())
        leaders = [listings[index] for index in link_editions(listings)]
        for listing, leader in zip(listings, leaders, strict=True):
            listing.series, listing.series_key = leader.series, leader.series_key
        values = {
            "year": {n: [str(c.year)] for n, c in self.cards.items() if c.year},
            "venue": {n: [c.venue] for n, c in self.cards.items() if c.venue},
            "language": {n: c.languages for n, c in self.cards.items()},
            "metric": {n: c.metrics for n, c in self.cards.items()},
            "topic": {n: c.topics for n, c in self.cards.items()},
            "series": {n: [c.series] for n, c in self.cards.items() if c.series},
        }
        self.facets = {name: Facet(name, of_cards) for name, of_cards in values.items()}
        self._vectors: Vectors | None = None

    def card(self, number: int, record: str) -> Card:
        """The stored card, under the name and key that all its editions share."""
        card, listing = stored_card(record), self.cards[number]
        if not (listing.series and listing.series_key):
            return card
        title = Source(
            sentence=listing.title, start=0, end=len(listing.title), section="Title", page=None
        )
        source = card.series.source if card.series else title
        return replace(card, series=Series(listing.series, listing.series_key, source))

    def vectors(self, connection: sqlite3.Connection) -> Vectors:
        """Cards by passages by dimensions, in the order of ``numbers``."""
        if self._vectors is None:
            current = encoder_name()
            rows = connection.execute(
                "SELECT number, vectors FROM cards WHERE encoder = ?", (current,)
            )
            found = {number: content for number, content in rows}  # noqa: C416
            if len(found) < len(self.numbers):
                warn(
                    "another encoder made this catalogue's vectors, so searching is slow; "
                    "'catalog add' with any paper renews them"
                )
                rows = connection.execute(
                    "SELECT number, record, abstract FROM cards WHERE encoder != ?", (current,)
                )
                found |= {n: card_vectors(stored_card(record), text) for n, record, text in rows}
            self._vectors = np.stack([stored_vectors(found[number]) for number in self.numbers])
        return self._vectors
