"""What Review computes. Its exported script holds these functions, so they use public names."""

from typing import Any

import numpy as np
import pandas as pd

import zwidgets as zw


def with_line(row: Any, labels: Any, line: tuple[float, float, float]) -> Any:
    """The row measured about a line: degrees, and the row and column of a point on it."""
    runner_up = [row[f"runner_up_{part}"] for part in ("degrees", "row", "column")]
    if np.allclose(line, runner_up, rtol=1e-9, atol=1e-9):
        return zw.batch.with_runner_up(row, labels)
    # Another point is that of a runner-up, or of an axis found under other settings.
    is_own = np.allclose(line[1:], [row["axis_row"], row["axis_column"]], rtol=1e-9, atol=1e-9)
    angle, divides = np.radians(line[0]), None if is_own else False
    return zw.batch.with_axis(row, labels, angle, through=line[1:], divides=divides)


def count(table: pd.DataFrame, corrected: int, dropped: int) -> dict[str, int]:
    """The numbers above the panels."""
    is_object = table["error"] == ""
    numbers = {
        "Objects": int(is_object.sum()),
        "Doubtful": int((table["doubtful"] & is_object).sum()),
        "Corrected": corrected,
        "Failed": int((table["doubtful"] & ~is_object).sum()),  # a page of drops is not doubtful
    }
    return numbers | {"Dropped": dropped} if dropped else numbers
