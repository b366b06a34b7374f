"""cuespan finds the few spans that matter in a long sequence of text.

The public API is ``__all__`` and nothing else. Names load on first use, so importing the
package loads no heavy library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cuespan.errors import CuespanError, CuespanWarning

if TYPE_CHECKING:
    from cuespan.papers.readers import read_paper, read_papers
    from cuespan.submissions.moments import score_moments
    from cuespan.tasks.descriptions.extract import extract_task
    from cuespan.tasks.moments.detect import detect_moments
    from cuespan.timelines.readers import read_timelines

__version__ = "0.1.0"

__all__ = [
    "CuespanError",
    "CuespanWarning",
    "detect_moments",
    "extract_task",
    "read_paper",
    "read_papers",
    "read_timelines",
    "score_moments",
]

_HOMES = {
    "detect_moments": "cuespan.tasks.moments.detect",
    "extract_task": "cuespan.tasks.descriptions.extract",
    "read_paper": "cuespan.papers.readers",
    "read_papers": "cuespan.papers.readers",
    "read_timelines": "cuespan.timelines.readers",
    "score_moments": "cuespan.submissions.moments",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cuespan' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
