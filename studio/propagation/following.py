"""A moving object through the frames of a video."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from studio.pose.result import TRUSTED
from studio.propagation.glance import glance_at
from studio.propagation.shots import Proposal, Seed, Shot
from studio.propagation.tracker import FINE, Track, Tracker
from studio.rendering.context import opengl
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

PATIENCE = 30
"""For how many frames in a row the object may be in doubt before it counts as lost."""
REGAINED = 0.8
"""The confidence that ends a doubt. A pose that wanders through clutter reaches `TRUSTED` now and then."""


def follow_object(
    shots: Sequence[Shot], start: Seed, others: Sequence[Seed], notes: list[str], progress: Progress
) -> Iterator[Proposal]:
    """Proposals for the frames after and before `start`. Where there are none is added to `notes`.

    `others` are further seeds of the same subject. One that the object meets puts it right; once it is lost, it is
    taken up again at the next frame with just one seed.
    """
    run = _Run(shots, progress)
    for other in others:
        run.seeds.setdefault(other.shot, []).append(other)
    for step in (1, -1):
        seed: Seed | None = start
        while seed is not None and (lost := (yield from run.follow(seed, step))) is not None:
            ahead = (run.seeds.get(shot, []) for shot in shots[lost::step])
            if seed := next((seeds[0] for seeds in ahead if len(seeds) == 1), None):
                yield from run.follow(seed, -step)
    notes += _gaps(start.subject.name, shots, [index for index in range(len(shots)) if index not in run.done])


@dataclass
class _Run:
    shots: Sequence[Shot]
    progress: Progress
    seeds: dict[Shot, list[Seed]] = field(default_factory=dict)
    done: set[int] = field(default_factory=set)
    """The frames that have a proposal or a seed."""

    def follow(self, seed: Seed, step: int) -> Generator[Proposal, None, int | None]:
        """Go on to the end, or to a frame that is done. Returns the first frame without the object, if it is lost."""
        index = last_sure = self.shots.index(seed.shot)
        self.done.add(index)
        tracker = _tracker(seed)
        sure = last = tracker.start
        doubtful: dict[int, Proposal] = {}
        while 0 <= (index := index + step) < len(self.shots) and index not in self.done:
            if abs(index - last_sure) > PATIENCE:
                break
            shot = self.shots[index]
            self.progress.report(f"Following {seed.subject.name}", len(self.done) / len(self.shots))
            pixels = shot.read()
            with opengl():
                track, bar = tracker.step(last, pixels, shot.camera), TRUSTED if index == last_sure + step else REGAINED
                if (
                    not _above(track, bar)
                    and last is not sure
                    and _above(anew := tracker.step(sure, pixels, shot.camera), bar)
                ):
                    # The frames between went astray, after something that passed in front, say.
                    track, doubtful = anew, {}
            if met := self._met(shot, track):
                self.done.add(index)
                tracker, doubtful = _tracker(met), {}
                sure, last, last_sure = tracker.start, tracker.start, index
            elif track is not None:
                last, doubtful[index] = track, Proposal(shot, seed.subject, track.fit, track.glance.patch())
                # Doubtful frames are proposed only once they have led to one that is not.
                if _above(track, bar):
                    self.done.update(doubtful)
                    yield from doubtful.values()
                    sure, last_sure, doubtful = track, index, {}
        return None if index == last_sure + step else last_sure + step

    def _met(self, shot: Shot, track: Track | None) -> Seed | None:
        """The seed in this frame that is the tracked copy of the object, if there is one."""
        if track is None or shot not in self.seeds:
            return None
        seeds, mesh = self.seeds[shot], track.glance.model.mesh
        centre = track.fit.camera_from_object.apply(mesh.centre)
        gaps = [np.linalg.norm(seed.camera_from_object.apply(mesh.centre) - centre) for seed in seeds]
        return seeds[int(np.argmin(gaps))] if min(gaps) < mesh.radius else None


def _tracker(seed: Seed) -> Tracker:
    pixels = seed.shot.read()
    with opengl():
        anchor = glance_at(seed.subject.model, pixels, seed.shot.camera, seed.camera_from_object, FINE.size)
        if anchor is None:
            raise StudioError(f"The pose of {seed.subject.name} in {seed.shot.name} puts it outside the photo.")
        return Tracker(anchor, pixels)


def _above(track: Track | None, confidence: float) -> bool:
    return track is not None and track.fit.confidence >= confidence


def _gaps(name: str, shots: Sequence[Shot], missing: list[int]) -> list[str]:
    runs = np.split(np.array(missing, int), np.flatnonzero(np.diff(missing) > 1) + 1)
    spans = [dict.fromkeys([shots[run[0]].name, shots[run[-1]].name]) for run in runs if len(run)]
    return [f"Lost {name} in {' to '.join(span)}. If it shows there, label it and follow it again." for span in spans]
