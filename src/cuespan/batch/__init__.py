"""Batch work: an ordered map over items, in worker processes here or on a Dask cluster."""

from cuespan.batch.engine import DEFAULT_TIMEOUT, Settings, map_in_order
from cuespan.batch.journal import Journal, journal_path
from cuespan.batch.resuming import Batch, Outcome, Saved, folder_stamp, journal_for, map_resuming
from cuespan.batch.worker import Failure, Job
from cuespan.cores import usable_cores

__all__ = [
    "DEFAULT_TIMEOUT",
    "Batch",
    "Failure",
    "Job",
    "Journal",
    "Outcome",
    "Saved",
    "Settings",
    "folder_stamp",
    "journal_for",
    "journal_path",
    "map_in_order",
    "map_resuming",
    "usable_cores",
]
