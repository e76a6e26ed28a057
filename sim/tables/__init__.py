"""Tables as people save them: CSV, TSV, JSON Lines, Parquet and data frames."""

from whyworlds.tables.numbers import number
from whyworlds.tables.opening import open_table
from whyworlds.tables.table import Coded, Table, literal

__all__ = ["Coded", "Table", "literal", "number", "open_table"]
