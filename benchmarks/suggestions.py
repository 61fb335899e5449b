"""Times suggestions for the furnished 50 × 30 × 6 m hall, and compares the search with an integer program.

    python benchmarks/suggestions.py [hall | optimum]

The integer program (HiGHS, through SciPy) gets the search's own candidates in small halls, and every floor voxel.
Fine aiming is left out there, as it would give the search aims that the program does not have.
"""

import argparse
import time

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from studio.coverage.building import build_space
from studio.coverage.goals import Goals, Requirement, Zone
from studio.coverage.lenses import PRESETS
from studio.coverage.sightlines import Sightlines
from studio.coverage.suggest import suggest
from studio.coverage.suggest_candidates import candidates
from studio.coverage.suggest_places import surface_places
from studio.coverage.suggest_search import Search
from studio.coverage.suggest_tally import Samples, Tally, Worth
from studio.coverage.venue import Venue
from studio.coverage.zones import zone_floors
from studio.runtime.progress import SILENT
from studio.synthesis.venues import hall

STANDARD = [PRESETS["Standard 90°, 2 MP"]]
THREE_LENSES = [*STANDARD, PRESETS["Medium 60°, 2 MP"], PRESETS["Wide 110°, 4 MP"]]
STAGE = Zone("Stage", ((44, 9), (50, 9), (50, 21), (44, 21)), Requirement(2, 125))
HALL_CASES = {
    "fewest, 25 px/m": (Goals(), STANDARD, None),
    "fewest, 62.5 px/m": (Goals(requirement=Requirement(1, 62.5)), STANDARD, None),
    "best 20, 125 px/m": (Goals(requirement=Requirement(1, 125)), STANDARD, 20),
    "best 20, 2 cameras at 62.5 px/m and 30°": (Goals(requirement=Requirement(2, 62.5, np.pi / 6)), STANDARD, 20),
    "fewest, 30 mm error": (Goals(requirement=Requirement(2, 25, error=0.03)), STANDARD, None),
    "fewest, two zones, three lenses": (Goals((STAGE,), Requirement(1, 62.5)), THREE_LENSES, None),
}
SMALL_CASES = [(1, 125, 4, None), (1, 200, 8, None), (2, 62.5, 4, None), (2, 125, 6, None)]
SMALL_CASES += [(1, 62.5, None, 0.95), (1, 175, None, 0.85), (2, 25, None, 0.9), (2, 62.5, None, 0.9)]
"""Cameras per voxel, pixels per metre, and a count or a target. The program may not finish the fourth."""
SMALL_PLACES = 24


def time_hall():
    space = build_space(Venue("mesh", None), hall())
    for name, (goals, lenses, count) in HALL_CASES.items():
        began, busy = time.perf_counter(), time.process_time()
        made = suggest(Sightlines(space), goals, lenses, count=count)
        shares = ", ".join(f"{share:.1%}" for share in made.shares)
        seconds = f"{time.perf_counter() - began:4.1f} s ({time.process_time() - busy:4.1f} s of CPU)"
        print(f"{name:42} {seconds}, {len(made.cameras)} cameras: {shares}", flush=True)


def small_case(seed, requirement):
    generator = np.random.default_rng(seed)
    mesh = hall(generator.uniform(24, 28), generator.uniform(14, 16), 4, generator)
    sightlines = Sightlines(build_space(Venue("mesh", None, voxel_size=1.0), mesh))
    (floor,) = zone_floors(sightlines.space, Goals(requirement=requirement))
    samples = Samples.drawn(sightlines.space, [floor.indices], [requirement], 1, len(floor.indices))
    return candidates(sightlines, samples, surface_places(sightlines, SMALL_PLACES), STANDARD, None, SILENT)


def optimum(options, cameras, count, voxels, seconds):
    """The most voxels for a `count`, or the fewest cameras for `voxels`: the best found, and the proven bound."""
    tally, place = Tally(options.samples), options.aims[0]
    seen = np.array([tally.view(options.placed(index), options.clear[at]).sharp for index, at in enumerate(place)])
    # Voxels that the same candidates see are one variable.
    groups, sizes = np.unique(seen.T[options.samples.real], axis=0, return_counts=True)
    chosen, served = np.append(np.ones(len(place)), 0 * sizes), np.append(0 * place, sizes)
    at_place = sparse.csr_array(place == np.arange(len(options.places))[:, None]).astype(float)
    sees = sparse.hstack([sparse.csr_array(groups).astype(float), -cameras * sparse.eye_array(len(sizes))])
    rules = [
        LinearConstraint(sees, 0),
        LinearConstraint(sparse.hstack([at_place, sparse.csr_array((len(options.places), len(sizes)))]), ub=1),
        LinearConstraint(chosen, ub=count) if count else LinearConstraint(served, voxels),
    ]
    whole = np.maximum(chosen, cameras > 1)
    costs, limits = -served if count else chosen, {"time_limit": seconds}
    found = milp(costs, constraints=rules, integrality=whole, bounds=Bounds(0, 1), options=limits)
    if found.x is None:
        return None, None
    return round(abs(found.fun)), int(abs(np.ceil(found.mip_dual_bound - 1e-6)))


def compare(seeds, seconds):
    gaps, open_gaps = [], []
    for seed in seeds:
        for cameras, density, count, target in SMALL_CASES:
            options = small_case(seed, Requirement(cameras, density))
            voxels = np.ceil((target or 1) * options.samples.real.sum())
            search = Search(options, Tally(options.samples), Worth(np.ones(1), np.array([voxels])), SILENT)
            if count:
                search.best(count)
                ours = int(search.tally.met().sum())
            else:
                chosen, check = search.fewest(len(options.places))[0], Tally(options.samples)
                for index in chosen:
                    check.add(check.view(options.placed(index), options.clear[options.aims[0, index]]))
                ours = len(chosen) if check.met().sum() >= voxels else np.inf
            best, bound = optimum(options, cameras, count, voxels, seconds)
            case = f"best {count}" if count else f"fewest for {target:.0%}"
            line = f"hall {seed}, {cameras} at {density:4} px/m, {case:14} {options.aims.shape[1]} candidates: {ours}"
            if best is None:
                print(f"{line}; the program found no layout", flush=True)
                continue
            behind = (best - ours if count else ours - best) / best
            (gaps if best == bound else open_gaps).append(behind)
            proof = f"optimum {best}" if best == bound else f"out of time at {best}, with a bound of {bound}"
            print(f"{line} {'voxels' if count else 'cameras'}; program: {proof}; behind by {behind:.1%}", flush=True)
    for name, own in (("with a proven optimum", gaps), ("where the program ran out of time", open_gaps)):
        if own:
            print(f"{len(own)} cases {name}: the search is behind by {max(own):.1%} at worst")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=["hall", "optimum"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2], help="of the small halls")
    parser.add_argument("--seconds", type=float, default=60, help="for each integer program")
    options = parser.parse_args()
    if options.part != "optimum":
        time_hall()
    if options.part != "hall":
        compare(options.seeds, options.seconds)


if __name__ == "__main__":
    main()
