"""Reviews and analyses out, as CSV, XLSX, JSON Lines or Parquet."""

from reviewcore.writing.files import FORMATS, Format, format_of, write_rows
from reviewcore.writing.rows import analysis_row, review_fields

__all__ = ["FORMATS", "Format", "analysis_row", "format_of", "review_fields", "write_rows"]
