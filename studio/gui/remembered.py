"""Tells when something has changed since it was last looked at."""

from studio.project.document import Document, Table


class Remembered:
    """Tells a view whether what it shows is still the same, so that it redraws only what is not."""

    def __init__(self) -> None:
        self._values: dict[str, tuple[object, ...]] = {}

    def changed(self, name: str, *values: object) -> bool:
        before, self._values[name] = self._values.get(name), values
        # Comparing documents by value would decode every record in them.
        pairs = zip(before or (), values, strict=False)
        return any(isinstance(new, Document | Table) and new is not old for old, new in pairs) or before != values
