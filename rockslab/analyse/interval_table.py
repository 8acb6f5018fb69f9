"""A table of values with intervals: plain numbers to compute with, and units to read."""

import pandas as pd

from rockslab.common.units import format_metric


class IntervalTable(pd.DataFrame):
    """It has a metric's column, then `low` and `high`. What derives from it is a plain table."""

    def _repr_html_(self) -> str:
        table = pd.DataFrame(self).copy()
        columns = list(table.columns)
        if "low" in columns[1:] and "high" in columns:
            metric = columns[columns.index("low") - 1]
            for name in (metric, "low", "high"):
                table[name] = [format_metric(metric, value) for value in table[name]]
        return table.to_html(index=False, max_rows=60)
