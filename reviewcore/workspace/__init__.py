"""The store: collections of reviews with their scores, decisions and history, in SQLite."""

from reviewcore.workspace.catalogue import Summary
from reviewcore.workspace.database import StorageError
from reviewcore.workspace.decisions import REASONS, Action, Conflict, Outcome, reasons_for
from reviewcore.workspace.filters import AUDIT, ESCALATED, EVERYTHING, OPEN, Filters
from reviewcore.workspace.handoff import Pending
from reviewcore.workspace.imports import Import
from reviewcore.workspace.items import Item, Ref
from reviewcore.workspace.jobs import Job
from reviewcore.workspace.labelling import Labelled
from reviewcore.workspace.log import LOCAL_USER, Change, Entry, Status
from reviewcore.workspace.lookalikes import LookAlike
from reviewcore.workspace.paging import Page
from reviewcore.workspace.suppression import Suppression
from reviewcore.workspace.versions import Version
from reviewcore.workspace.workspace import Collection, Workspace

__all__ = [
    "AUDIT",
    "ESCALATED",
    "EVERYTHING",
    "LOCAL_USER",
    "OPEN",
    "REASONS",
    "Action",
    "Change",
    "Collection",
    "Conflict",
    "Entry",
    "Filters",
    "Import",
    "Item",
    "Job",
    "Labelled",
    "LookAlike",
    "Outcome",
    "Page",
    "Pending",
    "Ref",
    "Status",
    "StorageError",
    "Summary",
    "Suppression",
    "Version",
    "Workspace",
    "reasons_for",
]
