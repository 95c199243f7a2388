"""Plays many schedules on all processors, and says what came of them. Status 1 means a fault."""

import argparse
import multiprocessing
import operator
import os
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from machine import install_door

from .schedule import Schedule
from .world import World, real_programs

# A schedule spends most of its time waiting for the clock to tick.
WORKERS_PER_PROCESSOR = 3


def read_options():
    parser = argparse.ArgumentParser(prog="python3 -m schedules", description=__doc__)
    add, processors = parser.add_argument, len(os.sched_getaffinity(0))
    add("--count", type=int, default=1000, help="of schedules")
    add("--seed", type=int, default=0, help="of the first schedule; the others count up from it")
    add("--seconds", type=float, default=float("inf"), help="start no schedule after this time")
    add("--workers", type=int, default=WORKERS_PER_PROCESSOR * processors)
    add("--ccache", help="the path of ccache, if it is not on PATH or in the test store")
    add("--door", help="another install to play against, such as build/fe64cf9/door")
    add("--stories", type=int, default=3, help="how many of each verdict to print, shortest first")
    return parser.parse_args()


@dataclass
class Tally:
    schedules: int = 0
    processor_seconds: float = 0
    outcomes: Counter = field(default_factory=Counter)
    events: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)  # of a verdict, a seed and a story

    def __add__(self, other):
        return Tally(*map(operator.add, vars(self).values(), vars(other).values()))


def play_all(world, next_seed, end_seed, deadline, tally):
    while time.monotonic() < deadline:
        with next_seed.get_lock():
            seed, next_seed.value = next_seed.value, next_seed.value + 1
        if seed >= end_seed:
            break
        schedule = Schedule(world, seed)
        try:
            fault = schedule.play()
        except Exception:  # The world is now in no known state, so this worker ends.
            tally.faults.append(("error", seed, f"{schedule.text()}\n{traceback.format_exc()}"))
            return
        tally.schedules += 1
        tally.outcomes.update(schedule.outcomes)
        tally.events.update(schedule.events)
        if fault:
            tally.faults.append((fault.verdict, seed, schedule.text()))
    shells = sum(terminal.processor_seconds() for terminal in world.terminals.values())
    tally.processor_seconds = shells + time.process_time()


def work(directory, door, programs, results, *limits):
    tally = Tally()
    try:
        with closing(World(directory, door, programs)) as world:
            play_all(world, *limits, tally)
    except Exception:
        tally.faults.append(("error", "none", traceback.format_exc()))
    results.put(tally)


def print_table(counts, title):
    """`counts` has a row and a column as each key."""
    rows, columns = (sorted({key[side] for key in counts}) for side in (0, 1))
    print(f"\n{title:<20}" + "".join(f"{column:>16}" for column in columns))
    for row in rows:
        print(f"{row:<20}" + "".join(f"{counts[row, column]:>16}" for column in columns))


def report(outcomes, events, faults, stories):
    by_verdict = {}
    for verdict, seed, story in sorted(faults, key=lambda fault: fault[2].count("\n")):
        by_verdict.setdefault(verdict, []).append((seed, story))
    for verdict, found in by_verdict.items():
        for seed, story in found[:stories]:
            print(f"\n--- seed {seed}: {verdict}\n{story}")
    builds, reasons = Counter(), Counter()
    for (tool, way, outcome), count in outcomes.items():
        word, _, reason = outcome.partition(": ")
        builds[f"{tool}, {way}", word] += count
        reasons[reason] += count
    print_table(builds, "builds")
    print_table(events, "events")
    print("\nrefused because")
    for reason, count in reasons.most_common():
        if reason:
            print(f"{count:>8}  {reason}")
    print()
    for verdict, found in by_verdict.items():
        print(f"{verdict}: {len(found)}, with seeds", *(seed for seed, _ in found[:20]))


def main():
    options, began = read_options(), time.monotonic()
    programs = real_programs(options.ccache)
    context = multiprocessing.get_context("fork")
    next_seed, results = context.Value("q", options.seed), context.SimpleQueue()
    in_memory = os.access("/dev/shm", os.W_OK) and not os.statvfs("/dev/shm").f_flag & os.ST_NOEXEC
    with tempfile.TemporaryDirectory(dir="/dev/shm" if in_memory else None) as scratch:
        scratch = Path(scratch).resolve()
        door = options.door or install_door(scratch / "door")
        shared = (
            door,
            programs,
            results,
            next_seed,
            options.seed + options.count,
            began + options.seconds,
        )
        workers = [
            context.Process(target=work, args=[scratch / str(index), *shared])
            for index in range(min(options.workers, options.count))
        ]
        for worker in workers:
            worker.start()
        tally = sum((results.get() for _ in workers), Tally())
        for worker in workers:
            worker.join()
    report(tally.outcomes, tally.events, tally.faults, options.stories)
    print(
        f"{tally.schedules} schedules from seed {options.seed}, {tally.outcomes.total()} builds, "
        f"{len(tally.faults)} faults, in {time.monotonic() - began:.0f} s, "
        f"with {1000 * tally.processor_seconds / max(1, tally.schedules):.0f} ms of processor time each"
    )
    return 1 if tally.faults else 0


if __name__ == "__main__":
    sys.exit(main())
