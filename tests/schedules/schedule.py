"""Draws a schedule from a seed and plays it."""

import os
import random
import re
import time
from collections import Counter

from .build import Build, Fault
from .project import Project
from .world import INSTALLED, LONG_AGO, PROJECTS, read

# A fix removes one cause, and a build may have several.
MOST_FIXES = 4
QUESTIONS = {
    "nvcc --version": 6,
    "NVCC_SHIM_CUDA={} nvcc --version": 6,
    "nvcc-shim env --cuda {}": 12,
    "nvcc-shim env": 3,
    "nvcc-shim which --cuda {}": 3,
    "nvcc-shim explain --cuda {} -- -c a.cu": 3,
    "nvcc-shim list": 1,
    "nvcc-shim doctor --cuda {}": 1,
}


def snapshot(directory):
    files = {}
    for entry in os.scandir(directory):
        status = entry.stat(follow_symlinks=False)
        files |= (
            snapshot(entry.path)
            if entry.is_dir()
            else {entry.path: (status.st_mtime_ns, status.st_size)}
        )
    return files


class Schedule:
    def __init__(self, world, seed):
        self.world, self.rng = world, random.Random(seed)
        self.story, self.outcomes, self.events = [], Counter(), Counter()
        self.running = {}  # project: its build
        self.terminal = world.terminals["events"]  # in which something last ran
        self.serial = 0

    def tell(self, project, text):
        self.story.append(f"{project.name}: {text}")

    def draw(self, weights):
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def next_serial(self):
        self.serial += 1
        return self.serial

    def after_action(self):
        for build in self.running.values():
            build.observe()

    def command(self, project, line):
        self.terminal = self.world.terminals["events"]
        status = self.terminal.run(project.shell_setup(), line)
        self.tell(project, f"$ {line}" + f"  (status {status})" * (status != 0))
        if status > 128:
            raise Fault("broken", f"signal {status - 128}")
        project.read_pin()
        self.after_action()
        return status

    def check_foreign_files(self):
        for project in self.projects:
            if changed := project.changed_foreign_files():
                raise Fault("foreign", f"{changed[0]} has changed")

    # Events. Each may come between two builds of its project, and most between two steps.

    def pin(self, project):
        if (
            self.command(project, f"nvcc-shim pin {self.rng.choice(INSTALLED)}") == 0
            and project not in self.running
        ):
            project.announced = Build(project, "path").decision()

    def door(self, project):
        self.command(project, f"nvcc-shim door --cuda {self.rng.choice(INSTALLED)}")

    def fetch(self, project):
        self.command(project, "nvcc-shim fetch 12.4")

    def upgrade(self, project):
        if not self.world.is_upgraded:
            self.world.swap_toolkit()
            for each in self.projects:
                each.lost_toolkit = each.configured()[0] == "12.6"
            for build in self.running.values():
                build.lost_toolkit = build.decisions[0].release == "12.6"
            self.tell(project, "CUDA 12.8 replaces 12.6 in place")

    def setting(self, project):
        key = self.rng.choice(["cuda", "arch", "add", "cxx_add"])
        values = {"cuda": INSTALLED, "arch": ("8.6", "9.0")}.get(key, [str(self.next_serial())] * 3)
        value = self.rng.choice(["", *values])
        project.save(**{key: value})
        self.tell(project, f".nvccrc is edited: {key} = {value or '(none)'}")

    def pytorch(self, project, may_switch=False):
        """Installs another PyTorch, or activates the other environment."""
        build = self.running.get(project)
        # Nothing can tell which headers a g++ read that ran past the shim while they were replaced.
        if build and project.torch_sources and not build.is_all_seen:
            return
        cuda = self.rng.choice([project.environment.cuda, *INSTALLED])
        if may_switch and not build:
            first, second = project.environments
            project.environment = second if project.environment is first else first
            self.tell(project, f"{os.path.basename(project.environment.path)} is activated")
            if project.environment in self.filled:
                return
        self.filled.append(project.environment)
        project.environment.install(cuda, self.next_serial())
        self.tell(project, f"PyTorch {project.environment.serial} for {cuda} is installed")

    def activate(self, project):
        self.pytorch(project, may_switch=True)

    def vendor(self, project):
        if project.vendor or project in self.running:
            return
        has_source, is_fresh = self.rng.random() < 0.5, self.rng.random() < 0.7
        project.add_vendor(has_source, time.time() if is_fresh else LONG_AGO + 1)
        self.tell(
            project,
            f"a {'fresh' if is_fresh else 'dated'} {project.vendor} is dropped in{', with vendor.c' * has_source}",
        )
        time.sleep(0.011)

    def question(self, project):
        before = snapshot(self.world.work), os.readlink(f"{self.world.door}/view")
        self.command(project, self.draw(QUESTIONS).format(self.rng.choice(INSTALLED)))
        after = snapshot(self.world.work), os.readlink(f"{self.world.door}/view")
        if before != after:
            changed = {path for path, _ in before[0].items() ^ after[0].items()}
            raise Fault("question", f"{min(changed, default='the door')} has changed")

    EVENTS = {pin: 14, door: 8, fetch: 0.2, upgrade: 3, setting: 22, pytorch: 16, activate: 12, vendor: 8, question: 14}  # fmt: skip

    def event(self, project):
        event, told = self.draw(self.EVENTS), len(self.story)
        event(self, project)
        if len(self.story) > told:
            self.events[
                event.__name__, "during a build" if project in self.running else "between builds"
            ] += 1
        self.after_action()
        self.check_foreign_files()

    # Builds.

    def start(self, build, label="$"):
        remarks = {
            "hook on": build.way == "hook",
            "no environment active": not build.is_active,
            "parallel": build.jobs > 1,
        }
        said = "".join(f"  ({remark})" for remark, holds in remarks.items() if holds)
        self.tell(build.project, f"{label} {build.line}{said}")
        self.terminal = build.terminal
        build.start(self.running.values())
        self.running[build.project] = build
        self.after_action()

    def advance(self, build, goes_on=True):
        kind, output = build.message[:2]
        # A compiler's writing is worth a line only if something came since its start.
        if kind == "step" or len(self.story) > self.last_step:
            verb = (
                "is interrupted before" if not goes_on else "starts" if kind == "step" else "writes"
            )
            self.tell(build.project, f"  {verb} {output}")
        self.last_step = len(self.story)
        self.terminal = build.terminal
        build.advance(goes_on)
        self.after_action()

    def end(self, build, was_interrupted=False):
        project = build.project
        while build.status is None:
            self.advance(build)
        del self.running[project]
        self.terminal = build.terminal
        self.check_foreign_files()
        outcome = build.outcome(was_interrupted)
        self.tell(project, f"  {outcome}")
        self.outcomes[project.tool, build.way, outcome] += 1
        return outcome

    def mend(self, build):
        """Pastes each fix. Nothing else happens meanwhile, but other builds stay where they are."""
        project, first, pasted = build.project, build, []
        while fix := build.fix():
            if pasted.count(fix) > 1 or len(pasted) == MOST_FIXES:
                raise Fault("fix", f"these fixes led to no whole build: {pasted}")
            pasted.append(fix)
            how = {"is_active": first.is_active, "jobs": first.jobs}
            if re.search(
                r"\b(make -j|ninja -j|sh build.sh|python \w+\.py|cmake --build build)", fix
            ):
                way = "run" if "nvcc-shim run" in fix else build.way
                cuda = re.search(
                    r"nvcc-shim run [^&]*--cuda (?:\S*cuda-|\S*toolkits/)?(\d+\.\d)", fix
                )
                build = Build(project, way, cuda[1] if cuda else "", line=fix, **how)
                self.start(build, "pastes")
            else:
                self.tell(project, "pastes")
                if self.command(project, fix) != 0:
                    raise Fault("fix", "the fix failed")
                # A fix that took CMake's cache away says to set the directory up again.
                line = None if project.tool == "cmake" else build.line.split(" && ")[-1]
                build = Build(project, build.way, build.cuda, line=line, **how)
                self.start(build)
            try:
                if not self.end(build).startswith("refused"):
                    return
            except Fault as fault:
                raise Fault(
                    "fix" if fault.verdict in ("refused", "broken") else fault.verdict,
                    f"after a fix: {fault.detail}",
                ) from None

    def draw_build(self, project, is_first):
        rng = self.rng
        way = project.first_way if is_first or rng.random() < 0.6 else rng.choice(project.ways)
        fitting = [
            release
            for release in INSTALLED
            if not project.torch_sources or release[:2] == project.environment.cuda[:2]
        ]
        cuda = rng.choice(fitting) if way == "run" and rng.random() < 0.3 else ""
        # Only its activation shows a build that another environment has taken the first one's place.
        must_be_active = (
            way != "path" or project.is_extension or project.environments[1] in self.filled
        )
        is_active = rng.random() < 0.7 or must_be_active
        jobs = 3 if project.tool != "script" and rng.random() < 0.1 else 1
        build = Build(project, way, cuda, is_active, jobs)
        # Only a setup.py moves the door by itself, so the others' users often do that first.
        if build.uses_door and project.tool != "setuptools" and rng.random() < 0.6:
            self.command(project, "nvcc-shim door")
        return build

    def turn(self, project):
        """Lets the project start a build, or take a step of one."""
        rng, build, was_interrupted = self.rng, self.running.get(project), False
        if not build:
            is_first = project not in self.built
            self.built.add(project)
            if not is_first:
                for _ in range(rng.choice([0, 1, 1, 1, 2])):
                    self.event(project)
                if rng.random() < 0.8:
                    project.edit(source := rng.choice(project.sources))
                    self.tell(project, f"{source} is edited")
            self.start(build := self.draw_build(project, is_first))
        elif build.jobs == 1:
            was_interrupted = build.message[0] == "step" and rng.random() < 0.01
            self.advance(build, not was_interrupted)
        # The order of a parallel build's steps is the kernel's, so nothing comes between them.
        if build.status is not None or build.jobs > 1:
            self.rounds[project] -= 1
            if self.end(build, was_interrupted).startswith("refused"):
                self.mend(build)

    def play(self):
        """Returns the first Fault, or None."""
        rng, world = self.rng, self.world
        world.reset()
        counts = self.draw({(2,): 11, (3,): 2, (1, 1): 2, (2, 1): 8, (2, 2): 1, (1, 1, 1): 1})
        self.projects = [Project(world, name, rng) for name in PROJECTS[: len(counts)]]
        self.rounds = dict(zip(self.projects, counts))
        self.filled, self.built, self.last_step = (
            [project.environment for project in self.projects],
            set(),
            0,
        )
        for project in self.projects:
            self.tell(project, str(project))
            if rng.random() < 0.3:
                self.vendor(project)
        project = self.projects[0]
        try:
            while waiting := [each for each in self.projects if self.rounds[each]]:
                if self.running and rng.random() < 0.04:
                    self.event(rng.choice(waiting))
                project = (
                    project if project in waiting and rng.random() < 0.7 else rng.choice(waiting)
                )
                self.turn(project)
        except Fault as fault:
            self.story += [f"{fault.verdict}: {fault.detail}", read(self.terminal.log)]
            return fault
        finally:
            for build in self.running.values():
                while build.status is None:
                    build.advance(goes_on=False)
        return None

    def text(self):
        return "\n".join(self.story).replace(f"{self.world.machine.root}/", "")
