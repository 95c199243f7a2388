"""One build, a step at a time, and the verdict on how it ended."""

import os
import re
import time
from typing import NamedTuple

from .project import ARCHS, ELF_HEADER
from .world import DEFAULT, read, release_of, wait_ticks

RELEASE_FIELDS = ("nvcc", "runtime", "types", "library")


class Decision(NamedTuple):
    """What a binary must be made of, in the words that the compilers write."""

    release: str
    torch: str
    arch: str
    add: str
    cxx_add: str


class Made(NamedTuple):
    """What the schedule knows of an object, beside what is written in it."""

    decision: Decision
    was_seen: bool
    by_door: bool
    door_moved: bool = False  # during its build, so that nobody can tell which headers g++ read


class Fault(Exception):
    def __init__(self, verdict, detail):
        super().__init__(verdict, detail)
        self.verdict, self.detail = verdict, detail


def contents(text):
    """The values of each part of a decision, over the lines of an object or a binary."""
    found = {part: set() for part in Decision._fields}
    for line in text.splitlines():
        source, *words = line.split()
        fields = dict(word.split("=") for word in words if "=" in word)
        found["release"] |= {release_of(fields[name]) for name in RELEASE_FIELDS if name in fields}
        parts = {"cu": ("arch", "add"), "cpp": ("cxx_add",)}.get(source.partition(".")[2], ())
        for part in (*parts, "torch") if "torch" in fields else parts:
            found[part].add(fields.get(part, ""))
    return found


class Build:
    def __init__(self, project, way, cuda="", is_active=True, jobs=1, line=None):
        self.project, self.world, self.terminal = (
            project,
            project.world,
            project.world.terminals[project.name],
        )
        self.way, self.cuda, self.is_active, self.jobs = way, cuda, is_active, jobs
        run = f"nvcc-shim run {f'--cuda {cuda} ' if cuda else ''}-- " if way == "run" else ""
        self.line = line or " && ".join(run + command for command in project.commands(jobs))
        self.environment = project.environment
        self.uses_door = way == "path" and project.host != "nvcc"
        self.is_all_seen = project.host == "nvcc" or (way != "path" and project.host == "CXX")
        self.was_seen = False  # whether any call has reached the shim
        self.preferred = None
        self.began_pinned = bool(project.settings.cuda)
        self.lost_toolkit = False  # while it ran, even if that release has been fetched since
        self.decisions = []  # each that held at some time during the build
        self.doors = []  # what the door showed until the first call
        self.started = {}  # source: how its compile was started
        self.message = self.status = None

    def decision(self):
        """The rules of docs/selection.md, as far as a schedule can call on them."""
        project, world, settings = self.project, self.world, self.project.settings
        # A mere preference holds for the rest of a build. A script may go on to another program.
        if not self.was_seen or (
            project.tool == "script" and self.way == "path" and not self.uses_door
        ):
            active = world.nearest(self.environment.cuda) if self.is_active else DEFAULT
            self.preferred = world.door_release() if self.uses_door else active
        needed = world.nearest(self.environment.cuda) if project.torch_sources else ""
        return Decision(
            self.cuda or settings.cuda or needed or project.configured()[0] or self.preferred,
            str(self.environment.serial) if project.torch_sources else "",
            settings.arch.replace(".", "") or "".join(ARCHS),
            settings.add,
            settings.cxx_add,
        )

    def observe(self):
        """Called after anything has happened in the world."""
        if (decision := self.decision()) not in self.decisions:
            self.decisions.append(decision)
        if self.uses_door and not self.was_seen:
            self.doors.append(self.world.door_release())

    def start(self, others):
        project = self.project
        self.observe()
        self.door_was_held = any(other.uses_door for other in others)
        self.configured = project.configured()[0]
        project.lost_toolkit &= bool(self.configured)
        self.announced, project.announced = project.announced, None
        self.kept = {
            source: (
                contents(text.removeprefix(ELF_HEADER)),
                project.made[source],
                os.stat(project.object_path(source)).st_mtime > 1,
            )
            for source in project.sources
            if source in project.made and (text := read(project.object_path(source)))
        }
        self.was_seen = self.way != "path" or project.tool == "setuptools"
        hook = f" IMPORT_HOOK={self.world.door}/bin/nvcc-shim" if self.way == "hook" else ""
        self.terminal.type(
            f"{project.shell_setup(self.is_active)} JOBS={self.jobs}{hook}", self.line
        )
        self.listen()
        self.began = time.monotonic()

    def listen(self):
        self.message = self.terminal.hear()
        if self.message[0] == "end":
            self.status = int(self.message[1])
            self.ended = time.monotonic()
        # A compiler that is about to write will do so, and one step follows another's success.
        if self.status == 0 or (self.message[0] == "step" and self.jobs == 1):
            self.project.made |= self.started
        elif (
            self.message[0] == "write"
            and (source := self.source_of(self.message[1])) in self.started
        ):
            self.project.made[source] = self.started[source]

    def source_of(self, output):
        return next(
            (source for source, name in self.project.objects.items() if name == output), None
        )

    def advance(self, goes_on=True):
        wait_ticks(2, self.began)
        if self.message[0] == "step" and goes_on:
            program = self.message[3 if self.message[2] == "ccache" else 2]
            is_seen = program not in ("g++", "c++")
            self.was_seen |= is_seen
            if source := self.source_of(self.message[1]):
                self.started[source] = Made(self.decision(), is_seen, self.uses_door)
        self.terminal.answer(goes_on)
        self.listen()

    def guessed_before_torch(self):
        """Whether a file without PyTorch's headers may have had to choose the toolkit."""
        project = self.project
        is_partial = project.torch_sources not in ([], project.sources)
        return (
            is_partial and self.way == "path" and not (self.began_pinned and project.settings.cuda)
        )

    def flaw(self):
        """The verdict on a binary that is not whole, and the part of it that shows this."""
        found = contents(read(self.project.binary))
        if not found["release"]:
            return "broken", "there is no binary"
        for part, values in found.items():
            if len(values) > 1:
                return "mixed", f"{part} is {sorted(values)}"
        # No setting reaches a g++ that the shim does not run.
        if "c.cpp" in self.project.made and not self.project.made["c.cpp"].was_seen:
            found["cxx_add"].discard("")
        # A build keeps to the toolkit of its first file, which will do within PyTorch's major.
        if self.guessed_before_torch() and self.preferred[:2] == self.environment.cuda[:2]:
            found["release"].discard(self.preferred)
        for part, values in found.items():
            if values - (right := {getattr(decision, part) for decision in self.decisions}):
                return "stale", f"{part} is {sorted(values)}, not {sorted(right)}"
        return None

    def disturbance(self):
        """The reason for which this build may be refused. There is no other."""
        project, world, decision = self.project, self.world, self.decisions[0]
        if len(self.decisions) > 1:
            return "its decision changed while it ran"
        if self.lost_toolkit or not world.has(decision.release):
            return "its toolkit is gone"
        if project.torch_sources and decision.release[:2] != self.environment.cuda[:2]:
            return "its pin is against its PyTorch"
        if project.lost_toolkit or self.configured not in ("", decision.release):
            return "CMake was set up for another toolkit"
        if set(self.doors) - {decision.release} and (
            project.tool != "setuptools" or self.door_was_held
        ):
            return (
                "the door was another build's"
                if project.tool == "setuptools"
                else "the door showed another toolkit"
            )
        if self.guessed_before_torch() and self.preferred != decision.release:
            return "only a later file named its PyTorch"
        return next(filter(None, (self.old_object(*kept) for kept in self.kept.values())), None)

    def old_object(self, found, made, looks_new):
        """Why an object from an earlier build stands in the way of this one."""
        project, decision = self.project, self.decisions[0]
        found = found | {
            "cxx_add": {made.decision.cxx_add},
            "torch": found["torch"] or {made.decision.torch},
        }
        changed = {part for part, values in found.items() if values - {getattr(decision, part)}}
        # ninja's log says which objects a build wrote. The other tools leave no such word.
        if not made.was_seen and project.tool in ("make", "script"):
            is_suspect = changed & {"release", "torch"} or made.door_moved
            return "g++ had written an old object" if is_suspect else None
        if not changed:
            return None
        if project.tool == "script" and (self.way == "path" or project.script_skips == "existing"):
            return "a script had old objects"
        was_foreseen = self.announced == decision or (
            made.by_door and self.uses_door and "release" in changed
        )
        if self.way == "path" and project.tool != "setuptools" and looks_new and not was_foreseen:
            return "nothing came before its tool looked at old objects"
        return None

    def fix(self):
        fixes = re.findall(r"^  fix: +(.*)$", read(self.terminal.log), re.MULTILINE)
        return fixes[-1] if fixes else None

    def outcome(self, was_interrupted=False):
        """A word for a build that did no wrong, else a Fault."""
        wait_ticks(1, self.ended)
        for source, made in self.started.items():
            if self.project.made.get(source) is made and len(set(self.doors)) > 1:
                self.project.made[source] = made._replace(door_moved=True)
        flaw = self.flaw() if self.status == 0 else None
        if not self.was_seen and (flaw or self.status):
            # Nothing can help a build in which no call reaches the shim, so its user cleans up.
            for source in self.started:
                self.project.remove_object(source)
            if flaw:
                return "unseen"
        if flaw:
            raise Fault(*flaw)
        if self.status == 0 or was_interrupted:
            return "interrupted" if was_interrupted else "whole"
        if reason := self.disturbance():
            return f"refused: {reason}"
        raise Fault("refused" if self.fix() else "broken", "nothing disturbed this build")
