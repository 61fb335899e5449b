"""Numbers as the window writes them."""

from collections.abc import Iterable


def number(value: float, decimals: int = 0) -> str:
    """With a true minus sign, and never minus zero."""
    return f"{value:z.{decimals}f}".replace("-", "−")


def numbers(values: Iterable[float], decimals: int = 0) -> str:
    return ", ".join(number(value, decimals) for value in values)


def lengths(metres: Iterable[float], between: str = ", ") -> str:
    """In millimetres, or in metres once one of them reaches that."""
    values = list(metres)
    scale, decimals, unit = (1000, 1, "mm") if max(map(abs, values)) < 1 else (1, 3, "m")
    return between.join(number(value * scale, decimals) for value in values) + f" {unit}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def confidence(value: float) -> str:
    """Never 100%, which no fit can promise."""
    return f"{min(value, 0.99):.0%}"
