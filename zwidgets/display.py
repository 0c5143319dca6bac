"""How results show themselves: a short repr, and a table in notebooks."""

import html


class Result:
    """Base of the result types. Declare them `@dataclass(frozen=True, eq=False, repr=False)`."""

    def _summary(self) -> dict[str, object]:
        """The few facts worth showing, by name."""
        raise NotImplementedError

    def __repr__(self) -> str:
        facts = ", ".join(f"{name}={_text(value)}" for name, value in self._summary().items())
        return f"{type(self).__name__}({facts})"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{html.escape(name)}</th><td>{html.escape(_text(value))}</td></tr>"
            for name, value in self._summary().items()
        )
        return f"<table><caption>{type(self).__name__}</caption>{rows}</table>"


def _text(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)
