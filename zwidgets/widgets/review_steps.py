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
    return zw.batch.with_axis(row, labels, np.radians(line[0]), through=line[1:])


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
