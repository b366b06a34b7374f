"""Reading a scholarly PDF: its prose, tables, footnotes and links."""

from cuespan.papers.readers.pdf.reader import read_file, read_pdf

__all__ = ["read_file", "read_pdf"]
