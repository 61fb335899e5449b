"""Choosing among candidates: greedily, then by annealing that takes a few cameras out and puts the best ones in."""

from functools import lru_cache

import numpy as np

from studio.coverage.suggest_candidates import Bits, Candidates, packed
from studio.coverage.suggest_tally import WORD, Tally, View, Worth
from studio.geometry.arrays import Floats, Indices, Mask
from studio.runtime.progress import Progress

EFFORT = 2e9
"""Of one search, in words of bits looked at. Counting work and not time makes the result the same on any machine."""
STEP_EFFORT = 1.2e5
"""What choosing a camera costs besides."""
RUNS = 4
"""The effort goes into this many coolings, each from the best layout so far."""
HEAT = 0.1
"""The first temperature, as a part of what a typical camera is worth."""


class Search:
    """Adds candidates, by their indices, to the cameras that the tally already holds."""

    def __init__(self, options: Candidates, tally: Tally, worth: Worth, progress: Progress, effort: float = 1.0):
        self.options, self.tally, self.worth, self.progress = options, tally, worth, progress
        self.chosen: list[int] = []
        self._views: dict[int, View] = {}
        self._view = lru_cache(1024)(
            lambda index: tally.view(options.placed(index), options.clear[options.aims[0, index]])
        )
        self._crosses = lru_cache(1024)(self._crossing_bits)
        self._room = np.array([place.room for place in options.places])
        self._generator = np.random.default_rng(0)
        self._zone_of_word = options.samples.zone[::WORD]
        # A small problem has few layouts, and is solved long before the effort is spent.
        self._effort, self._spent = effort * min(EFFORT, 40 * STEP_EFFORT * options.aims.shape[1]), 0.0

    def best(self, count: int) -> list[int]:
        """At most `count`: fewer if more would add nothing."""
        self._fill(count)
        if self.worth.reached(self._met()):
            return self.fewest(count)[0]
        for _ in range(RUNS):
            self._anneal(self._effort / RUNS)
        self._fill(count)
        return self._trimmed()

    def fewest(self, most: int) -> tuple[list[int], list[int] | None]:
        """The fewest that reach the goals, or else the best that was found; and the best with one camera less."""
        self._fill(most)
        if not self.worth.reached(self._met()) and not self._anneal(self._effort / RUNS):
            return self._trimmed(), None
        enough = list(self.chosen)
        while self.chosen and self._spent < 1.5 * self._effort:
            self._drop(self.chosen[int(self._losses().argmin())])
            # Most cameras that can go at all go after a little shuffling.
            if not any(self._anneal(self._effort * part / RUNS) for part in [0.1, 0.3, *[1] * RUNS]):
                return enough, list(self.chosen)
            enough = list(self.chosen)
        return enough, None

    def _fill(self, count: int) -> None:
        while len(self.chosen) < count and not self.worth.reached(self._met()):
            self.progress.report("Choosing cameras", min(self._spent / self._effort, 1) if self._effort else None)
            # A layout of very many cameras uses up the effort. From then on, a few places are tried first.
            hurried = self._spent > EFFORT / 2
            some = self._generator.random(len(self._room)) < 0.1 if hurried else None
            if not (self._add_best(0.5, None, some) or (hurried and self._add_best(0.5))):
                break

    def _trimmed(self) -> list[int]:
        while self.chosen and (losses := self._losses()).min() <= 0:
            self._drop(self.chosen[int(losses.argmin())])
        return list(self.chosen)

    def _anneal(self, effort: float) -> bool:
        """Ends at the best layout of this many cameras that it met, and says whether that reaches the goals."""
        if self.worth.reached(met := self._met()) or not self.chosen:
            return self.worth.reached(met)
        best, count, random = list(self.chosen), len(self.chosen), self._generator
        value = record = float(self.worth.of(met))
        heat, end = HEAT * float(np.median(self._losses())), self._spent + effort
        while self._spent < end:
            self.progress.report("Improving the layout", min(self._spent / self._effort, 1))
            before, leaving = list(self.chosen), self._leaving()
            for index in leaving:
                self._drop(index)
            # The first comes from a part of the places, or the same cameras would come straight back.
            places = random.random(len(self._room)) < random.choice([0.05, 0.3, 1])
            self._add_best(random.random(), leaving, places)
            while len(self.chosen) < count and self._add_best(random.random() * (len(self.chosen) < count - 1) + 1e-3):
                pass
            if self.worth.reached(met := self._met()):
                return True
            trial = float(self.worth.of(met))
            if self.chosen and trial >= value - heat * max(end - self._spent, 0) / effort * random.exponential():
                value = trial
                if value > record:
                    best, record = list(self.chosen), value
            else:
                self._become(before)
        self._become(best)
        return False

    def _leaving(self) -> list[int]:
        """One to three cameras, most often ones that look at neighbouring floor."""
        random = self._generator
        count = min(random.choice([1, 2, 2, 3]), len(self.chosen))
        sets = self.options.bits[:, self.chosen]
        near = (sets != 0).T @ (sets[:, random.integers(len(self.chosen))] != 0).astype(float)
        order = np.argsort(-(near + 0.1 * near.max() + 1e-9) * random.random(len(near)))
        return [self.chosen[index] for index in order[:count]]

    def _add_best(self, promise: float, barred: list[int] | None = None, places: Mask | None = None) -> bool:
        """`promise` is how much a sample counts that the camera brings closer to its requirement without meeting it."""
        options, tally, samples = self.options, self.tally, self.options.samples
        self._spent += STEP_EFFORT
        met = tally.met()
        so_far = samples.by_zone(met)
        wanted = samples.real & ~met & (so_far < self.worth.goals)[samples.zone]
        usable = (self._room > 0) if places is None else (self._room > 0) & places
        columns = np.flatnonzero(usable[options.aims[0]])
        if not len(columns):
            return False
        gains = self._counted(self._completed(wanted, usable), columns)
        started = wanted & ((tally.count + 1 < samples.cameras) | tally.limited)
        if started.any():
            gains += promise * self._counted(packed(started)[:, None], columns) / max(samples.cameras.max(), 2)
        values = self.worth.of(so_far + gains) - self.worth.of(so_far)
        values[np.isin(columns, self.chosen + (barred or []))] = 0
        if values.max() <= 1e-12:
            return False
        self._take(int(columns[values.argmax()]))
        return True

    def _completed(self, wanted: Mask, usable: Mask) -> Bits:
        """What one more sharp view would complete: (words, 1), or (words, lenses × places) if that matters."""
        options, tally = self.options, self.tally
        ready = wanted & (tally.count + 1 >= options.samples.cameras)
        if not (tally.has_angles or tally.has_errors):
            return packed(ready)[:, None]
        bits = np.tile(packed(ready), (len(options.lenses), len(options.places), 1))
        if tally.has_angles:
            crossed = np.tile(packed(tally.pairs > 0), (len(options.places), 1))
            for view in tally.views:
                crossed |= self._crosses(view)
            bits &= crossed
            self._spent += len(tally.views) * (crossed.size + 1e4)
        if tally.has_errors:
            coarse = ready & ~tally.precise(tally.information)
            rows, places = np.flatnonzero(coarse & (tally.information[0] > 1e-3)), np.flatnonzero(usable)
            focals = np.array([lens.fx for lens in options.lenses], np.float32)[:, None, None]
            rays, distances = options.rays.take(rows, 2)[:, places], options.distances.take(rows, 1)[places]
            fine = np.tile(~coarse, (len(focals), len(places), 1))
            fine[..., rows] = tally.precise_with(rays, focals / distances, rows)
            bits[:, places] &= packed(fine)
            self._spent += 20 * len(focals) * distances.size + 1500 * len(rows) + STEP_EFFORT
        return bits.reshape(-1, bits.shape[2]).T

    def _crossing_bits(self, view: View) -> Bits:
        """(places, words): where a ray from each place crosses this camera's widely enough."""
        assert view.rays is not None
        rows, crossed = np.flatnonzero(view.sharp), np.zeros(self.options.clear.shape, bool)
        products = np.einsum("ipn,in->pn", self.options.rays.take(rows, 2), view.rays[:, rows])
        crossed[:, rows] = np.abs(products) <= self.options.samples.cosine[rows]
        self._spent += 6 * products.size
        return packed(crossed)

    def _counted(self, wanted: Bits, columns: Indices) -> Floats:
        """(columns, zones): how many voxels each of these candidates sees of the samples in `wanted`."""
        options = self.options
        every = len(columns) > 0.5 * options.aims.shape[1]
        aims = options.aims if every else options.aims[:, columns]
        source = aims[1] * len(options.places) + aims[0]
        counts = np.zeros((len(options.samples.stands_for), len(source)), np.uint16)
        for word in (words := np.flatnonzero(wanted.any(1))):
            seen = options.bits[word] if every else options.bits[word].take(columns)
            own = wanted[word] if wanted.shape[1] == 1 else wanted[word].take(source)
            counts[self._zone_of_word[word]] += np.bitwise_count(seen & own)
        self._spent += (len(words) + 10) * (len(source) * (1 if wanted.shape[1] == 1 else 2) + 2000)
        return (counts[:, columns] if every else counts).T * options.samples.stands_for

    def _met(self) -> Floats:
        return self.options.samples.by_zone(self.tally.met())

    def _losses(self) -> Floats:
        self._spent += len(self.chosen) * STEP_EFFORT / 4
        return self.tally.losses([self._views[index] for index in self.chosen], self.worth)

    def _become(self, chosen: list[int]) -> None:
        for index in sorted(set(self.chosen) - set(chosen)):
            self._drop(index)
        for index in sorted(set(chosen) - set(self.chosen)):
            self._take(index)

    def _take(self, index: int) -> None:
        self._views[index] = self._view(index)
        self.tally.add(self._views[index])
        self.chosen.append(index)
        self._room[self.options.aims[0, index]] -= 1

    def _drop(self, index: int) -> None:
        self.tally.remove(self._views.pop(index))
        self.chosen.remove(index)
        self._room[self.options.aims[0, index]] += 1
