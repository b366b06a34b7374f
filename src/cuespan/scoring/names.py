"""The order of labels, teams and runs."""

import re


def natural_order(name: str) -> tuple[str, str]:
    """A sort key that puts ``run2`` before ``Run10``."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name
