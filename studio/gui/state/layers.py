"""What is drawn over a photo."""

from dataclasses import dataclass


@dataclass
class Switches:
    """A subclass adds a field for each layer."""

    visible: bool = True

    def toggle(self, name: str) -> None:
        """Switching a layer on also brings back the overlay as a whole."""
        setattr(self, name, not getattr(self, name))
        self.visible |= getattr(self, name)


@dataclass
class Overlays(Switches):
    """Those of the Annotate workspace."""

    mask: bool = True
    outline: bool = True
    render: bool = True
    difference: bool = False
    opacity: float = 0.6
