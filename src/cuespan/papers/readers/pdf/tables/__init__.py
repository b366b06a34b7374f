"""The tables of a PDF. They are read after the prose, which they never change."""

from cuespan.papers.readers.pdf.tables.reader import TableReader

__all__ = ["TableReader"]
