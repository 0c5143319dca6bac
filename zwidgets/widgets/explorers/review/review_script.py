"""The script that Review exports."""

import inspect

from zwidgets.widgets.core import export
from zwidgets.widgets.core.picture import Picture
from zwidgets.widgets.explorers.review.review_panels import BINS
from zwidgets.widgets.explorers.review.reviewed_table import Review


def script(review: Review, column: str, picture: Picture | None) -> str:
    """Python that sets `result` to the review's. `picture` is the current one, if it is meant."""
    from zwidgets.widgets.explorers.review.review_steps import count, with_line

    steps = [inspect.getsource(step) + "\n" for step in (count, with_line)]
    steps += review.specimens.steps
    if review.edits:
        edits = {index: tuple(map(float, line)) for index, line in sorted(review.edits.items())}
        steps += [
            f"edits = {edits!r}",
            "for index, line in edits.items():",
            "    labels = zw.batch.read_specimen(table.loc[index], segment=segment)[1]",
            "    table.loc[index] = with_line(table.loc[index], labels, line)",
        ]
    if picture:
        steps += [] if picture.is_whole_file else ["folder.cleanup()"]
        steps.append(f"table = table.assign(file={review.table['file'].iloc[0]!r})")
        steps += [f'table["page"] += {picture.page}'] * bool(picture.page)
    if review.dropped:
        steps.append(f"table = zw.batch.drop_rows(table, {sorted(review.dropped)})")
    numbers = f"count(table, corrected={review.corrected}, dropped={len(review.dropped)})"
    steps.append("result = table")
    plot = f"plt.hist(table[{column!r}].dropna(), {BINS})"
    return export.script(steps, numbers, [plot])
