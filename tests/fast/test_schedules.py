"""The first few hundred of the schedules in tests/schedules. `make schedules` plays any number."""

from collections import Counter
from contextlib import closing

import pytest
from releases import released_door
from schedules.project import TOOLS
from schedules.schedule import Schedule
from schedules.world import World, real_programs

pytestmark = pytest.mark.native
BATCH = 100
SEEDS = range(3 * BATCH)


def world_with(door, directory):
    return closing(World(directory.resolve() / "m", door, real_programs()))


@pytest.mark.parametrize("first", SEEDS[::BATCH])
def test_no_schedule_finds_a_fault(tmp_path, release_door, first):
    outcomes = Counter()
    with world_with(release_door, tmp_path) as world:
        for seed in range(first, first + BATCH):
            schedule = Schedule(world, seed)
            assert not schedule.play(), f"seed {seed}\n{schedule.text()}"
            outcomes += schedule.outcomes
    whole = {(tool, way) for tool, way, outcome in outcomes if outcome == "whole"}
    assert whole >= {(tool, way) for tool in TOOLS for way in ("path", "run")} | {("jit", "hook")}
    assert any(outcome.startswith("refused") for _, _, outcome in outcomes)


# When the drawing changes, `make schedules SCHEDULES='--door build/fe64cf9/door'` lists new seeds.
@pytest.mark.parametrize(
    ("seed", "verdict"),
    [(72, "mixed"), (0, "stale"), (71, "foreign"), (418, "question"), (1, "refused"), (67, "fix")],
)
def test_release_0_2_0_has_each_kind_of_fault_that_this_one_lacks(
    tmp_path, release_door, seed, verdict
):
    with world_with(released_door("0.2.0"), tmp_path / "old") as world:
        assert Schedule(world, seed).play().verdict == verdict
    with world_with(release_door, tmp_path / "new") as world:
        assert Schedule(world, seed).play() is None
