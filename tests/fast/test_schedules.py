"""
Interleaves builds with all that can change a toolkit under them.
SCHEDULES and SCHEDULE_SEED make the run longer or different.
"""

import os
import random
import shutil
from collections import Counter

import pytest
from machine import Machine
from releases import released_door
from schedules import KINDS, WAYS, Build, Refused, World

pytestmark = pytest.mark.native
SCHEDULES = int(os.environ.get("SCHEDULES", 200))
SEED = os.environ.get("SCHEDULE_SEED", "1")
BATCH = 50
RELEASES = ("12.1", "12.6", "13.0")


class Actor:
    """One project, built once or twice in the same folder."""

    def __init__(self, world, name, rng):
        self.world, self.rng, self.folder = world, rng, world.machine.work / name
        self.folder.mkdir()
        self.kind, self.rounds = rng.choice(KINDS), rng.choice([1, 2])
        self.build = self.pin = None
        self.is_kept = self.was_disturbed = False

    def advance(self, others):
        """Returns the outcome once a build has ended."""
        if not self.build:
            way = self.rng.choice(WAYS if self.kind in ("setup", "jit") else WAYS[:2])
            release = self.rng.choice(RELEASES)
            self.build = Build(self.world, self.folder, self.kind, way, release, self.rng)
            self.steps = self.build.steps()
            # A pin against PyTorch, and a CMake folder of another toolkit, are refused by design.
            against = self.kind in ("setup", "jit") and (self.pin or release)[:2] != release[:2]
            self.was_disturbed = against or self.is_pin_gone() or (self.kind == "cmake" and self.is_kept)  # fmt: skip
        for other in others:
            if other.build and other.build.way == self.build.way == "path":
                self.was_disturbed = other.was_disturbed = True
        try:
            next(self.steps)
            return None
        except StopIteration:
            outcome = "whole" if len(self.build.releases) == 1 else "mixed"
        except Refused:
            outcome = "refused" if self.was_disturbed else "wronged"
        self.build.end()
        self.build, self.rounds, self.is_kept = None, self.rounds - 1, True
        return outcome

    def is_pin_gone(self):
        header = self.world.spare / "include/cuda_runtime_api.h"
        return self.pin == "12.6" and "12060" in header.read_text()


def disturb(world, actors, rng):
    event = rng.choices(["pin", "activate", "door", "upgrade", "fetch"], [10, 10, 10, 6, 1])[0]
    release, pinned = rng.choice(RELEASES), rng.choice(actors)
    if event == "pin":
        pinned.pin = release
        world.shim("pin", release, cwd=pinned.folder)
    elif event == "activate":
        world.activate(release)
    elif event == "door":
        world.shim("door", "--cuda", release)
    elif event == "upgrade":
        world.upgrade()
    else:
        world.shim("fetch", "12.4")
    for actor in actors:
        if actor.build:
            is_its_own = event == "upgrade" or (event == "pin" and actor is pinned)
            actor.was_disturbed |= is_its_own or actor.build.way == "path"
    return f"{event} {release} {pinned.folder.name}"


def play(world, seed):
    """Yields each build's outcome, with the story up to it."""
    rng, story = random.Random(seed), [seed]
    shutil.rmtree(world.machine.work)
    world.machine.work.mkdir()
    (world.machine.root / "log").write_text("")
    world.shim("door")
    actors = [Actor(world, name, rng) for name in "abc"[: rng.choice([2, 3])]]
    actor = actors[0]
    while busy := [each for each in actors if each.rounds]:
        if rng.random() < 0.12:
            story.append(disturb(world, actors, rng))
            continue
        actor = actor if actor.rounds and rng.random() < 0.6 else rng.choice(busy)
        outcome = actor.advance([other for other in actors if other is not actor])
        build = actor.build and f"{actor.kind} {actor.build.way} {actor.build.venv.name}"
        story.append(f"{actor.folder.name} {outcome or build}")
        if outcome:
            yield outcome, "; ".join(story) + "\n"


@pytest.mark.parametrize("batch", range(SCHEDULES // BATCH))
def test_every_binary_is_of_one_toolkit_and_no_undisturbed_build_is_refused(
    tmp_path, release_door, mirror, batch
):
    world, outcomes = World(Machine(tmp_path.resolve() / "m", release_door), mirror), Counter()
    for index in range(BATCH):
        for outcome, story in play(world, f"{SEED} {batch} {index}"):
            assert outcome in ("whole", "refused"), story + (world.machine.root / "log").read_text()
            outcomes[outcome] += 1
    print(dict(outcomes))
    assert outcomes["whole"] > outcomes["refused"] > 0
    shutil.rmtree(world.machine.root)


def test_the_same_schedules_catch_the_first_release(tmp_path, mirror):
    world = World(Machine(tmp_path.resolve() / "m", released_door("0.1.0")), mirror)
    outcomes = ([outcome for outcome, _ in play(world, f"1 0 {index}")] for index in range(BATCH))
    assert any("mixed" in each for each in outcomes)
