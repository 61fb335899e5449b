"""How a long, blocking function talks to whoever started it."""

from dataclasses import dataclass


class Progress:
    """Receives reports and previews, and can cancel. This base class ignores both and never cancels."""

    def report(self, stage: str, fraction: float | None = None) -> None:
        """Say what is going on, and how far it is from 0 to 1. Raises `Cancelled` once the user has cancelled."""

    def preview(self, value: object) -> None:
        """Offer an intermediate result, such as the current pose."""


SILENT = Progress()


@dataclass(frozen=True)
class Share(Progress):
    """The progress of one of `count` equal parts of a job, reported under the job's own stage."""

    whole: Progress
    stage: str
    index: int
    count: int

    def report(self, stage: str, fraction: float | None = None) -> None:
        self.whole.report(f"{self.stage}: {stage}", (self.index + (fraction or 0)) / self.count)

    def preview(self, value: object) -> None:
        self.whole.preview(value)
