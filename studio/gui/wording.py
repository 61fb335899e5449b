"""Numbers as the window writes and reads them."""

from collections.abc import Iterable

from studio.runtime.errors import StudioError

UNKNOWN = "–"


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


def pixels(error: float) -> str:
    return f"{error:.{3 if error < 0.1 else 2}f} px"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def confidence(value: float) -> str:
    """Never 100%, which no fit can promise."""
    return f"{min(value, 0.99):.0%}"


def typed_number(text: str) -> float:
    problem = StudioError(f"“{text}” is not a number." if text.strip() else "An empty field is not a number.")
    try:
        value = float(text.replace("−", "-").replace(",", "."))
    except ValueError:
        raise problem from None
    if not abs(value) < 1e9:
        raise problem
    return value
