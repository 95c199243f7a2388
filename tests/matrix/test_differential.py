"""
Generated command lines, judged by each real toolkit's `nvcc --dryrun`.
DIFFERENTIAL_LINES, DIFFERENTIAL_TOOLKITS and DIFFERENTIAL_SEED make the run longer or different.
"""

import os
import random
import re
from collections import Counter

import pytest
from machine import SITE, write
from real_machine import stored, toolkit_root

LINES = int(os.environ.get("DIFFERENTIAL_LINES", 75))
TOOLKITS = os.environ.get("DIFFERENTIAL_TOOLKITS", "11.8 12.1 12.6 12.9 13.0").split()
SEED = os.environ.get("DIFFERENTIAL_SEED", "1")

GPUS = [30, 35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121]  # fmt: skip
EMBEDDED = {53, 62, 72, 87, 88, 101, 110}
SPECIFIC = ["90a", "100a", "100f", "101a", "103f", "110a", "120a", "120f"]
NOISE = [
    ["-O3"], ["-lineinfo"], ["-std=c++17"], ["-DA=1"], ["-I", "."], ["-t1"], ["--threads", "1"],
    ["-Xcompiler", "-arch=sm_35"], ["-Xcompiler=-gencode"], ["-D", "-arch=sm_20"], ["-o", "-arch=sm_30"],
    ["-Xptxas", "-code=sm_35"], ["--compiler-options", "-arch"], ["-U", "-optf"], ["-MT", "-arch=sm_122"],
]  # fmt: skip
MALFORMED = [
    ["-gencode", "arch=compute_80"], ["-gencode=arch=sm_80,code=sm_80"], ["-arch=SM_80"], ["-arch=80"],
    ["-gencode", "arch=compute_80,code=sm_80,code=sm_86"], ["-gencode=arch=compute_86,code=sm_80"],
    ["-gencode", "arch=compute_70,code=compute_80"], ["-gencode", "arch=compute_80,code=sm_80,compute_80"],
    ["-gencode", "arch=compute_80,code=[sm_80, sm_86]"], ["-arch=sm_080"], ["-optf", "missing"],
]  # fmt: skip


class Line:
    """Random flags, with the images that they ask for."""

    def __init__(self, rng, common):
        self.rng, self.common, self.asked = rng, common, set()
        self.flags = [self.gencode() for _ in range(rng.choice([0, 1, 1, 2, 3]))]
        self.flags += [rng.choice(NOISE) for _ in range(rng.randrange(3))]
        self.is_malformed = rng.random() < 0.1
        self.flags += [rng.choice(MALFORMED)] if self.is_malformed else []
        rng.shuffle(self.flags)
        if rng.random() < 0.4:
            at = rng.randrange(len(self.flags) + 1)
            self.flags[at:at] = self.arch()

    def gpu(self):
        return self.rng.choice(self.common if self.rng.random() < 0.6 else GPUS)

    def spell(self, short, long, value):
        name = self.rng.choice([f"-{short}", f"--{long}"])
        return self.rng.choice([[name, value], [f"{name}={value}"]])

    def codes(self):
        if self.rng.random() < 0.08:
            name = self.rng.choice(SPECIFIC)
            return f"compute_{name}", [f"sm_{name}"]
        numbers = sorted(self.gpu() for _ in range(self.rng.choice([1, 1, 2, 3])))
        codes = [f"sm_{n}" for n in numbers if self.rng.random() < 0.8]
        codes += [f"compute_{numbers[0]}"] if not codes or self.rng.random() < 0.3 else []
        self.asked |= set(codes)
        return f"compute_{numbers[0]}", codes

    def gencode(self):
        virtual, codes = self.codes()
        forms = ["[{}]", '"{}"', *(["{}"] * 3 if len(codes) == 1 else [])]
        parts = [f"arch={virtual}", "code=" + self.rng.choice(forms).format(",".join(codes))]
        self.rng.shuffle(parts)
        return self.spell("gencode", "generate-code", ",".join(parts))

    def arch(self):
        overridden = [f"sm_{self.gpu()}"] if self.rng.random() < 0.2 else []
        kind, number, codes = self.rng.random(), self.gpu(), []
        if kind < 0.4:
            value = f"sm_{number}"
            self.asked |= {value, f"compute_{number}"}
        elif kind < 0.55:
            value = f"compute_{number}"
            self.asked.add(value)
        elif kind < 0.7:
            value = self.rng.choice(["all", "all-major", "sm_" + self.rng.choice(SPECIFIC)])
        else:
            value, codes = self.codes()
            codes = codes if self.rng.random() < 0.5 else [",".join(codes)]
        flags = [self.spell("arch", "gpu-architecture", name) for name in [*overridden, value]]
        return flags + [self.spell("code", "gpu-code", code) for code in codes]

    def deliver(self, folder, version):
        """Spreads the flags, in order, over the two variables, the command line and options files."""
        flags = list(self.flags)
        for name in ("inner", "outer"):
            start = self.rng.randrange(len(flags) + 1)
            if self.rng.random() < 0.25 and flags[start : start + 2]:
                words = [word for flag in flags[start : start + 2] for word in flag]
                words = [re.sub('code="(.*)"', r"code=[\1]", word) for word in words]
                # CUDA 11 strips the brackets in a file or a variable, unless they are quoted.
                escaped = [f'"{w}"' if "[" in w or self.rng.random() < 0.3 else w for w in words]
                write(folder / name, self.rng.choice([" ", "\n", "\r\n", "\t"]).join(escaped))
                flags[start : start + 2] = [self.spell("optf", "options-file", name)]
        variables, unfit = {}, r"[ \[]" if version < "12" else " "
        for name, end in [("NVCC_PREPEND_FLAGS", 0), ("NVCC_APPEND_FLAGS", -1)]:
            if flags and self.rng.random() < 0.2 and not re.search(unfit, "".join(flags[end])):
                variables[name] = " ".join(flags.pop(end))
        return ["-c", "empty.cu", *[word for flag in flags for word in flag]], variables


def runs_on(image, gpu):
    kind, number, suffix = re.fullmatch(r"(\w+)_(\d+)([af]?)", image).groups()
    number = int(number)
    if number == gpu or {number, gpu} == {101, 110}:
        return True
    if suffix == "a" or number > gpu or number in (101, 110):
        return False
    return (kind == "compute" and not suffix) or (
        number // 10 == gpu // 10 and number not in EMBEDDED
    )


def images_in(dryrun):
    found = re.findall(r"kind=(elf|ptx),sm=(\w+)", dryrun)
    return {("sm_" if kind == "elf" else "compute_") + number for kind, number in found}


@pytest.fixture(params=TOOLKITS)
def version(request):
    return request.param


@pytest.fixture
def nvcc(real, version):
    real.env |= {"NVCC_SHIM_CUDA": version, "NVCC_SHIM_HOST_COMPILER": "keep"}
    write(real.work / "empty.cu", "")
    return (real.system if version == "13.0" else real.install(version)) / "bin/nvcc"


@pytest.fixture
def supported(real, nvcc):
    return [int(n) for n in re.findall(r"sm_(\d+)", real.run(nvcc, "--list-gpu-code").stdout)]


def test_against_dryrun(real, version, nvcc, supported):
    servable = [
        gpu for gpu in GPUS if gpu >= min(supported) and (gpu not in EMBEDDED or gpu in supported)
    ]
    rng, outcomes = random.Random(f"{SEED} {version}"), Counter()

    for _ in range(LINES):
        line = Line(rng, sorted(supported))
        words, variables = line.deliver(real.work, version)
        case = (words, variables, line.flags)
        direct = real.run(nvcc, "--dryrun", *words, status=None, **variables)
        plan = real.json("explain", "--", *words, status=None, **variables)
        unchanged = plan["command"][1:] == words and not set(plan["environment"]) & set(variables)
        if direct.returncode == 0:
            assert unchanged, case
            outcomes["accepted"] += 1
        elif line.is_malformed:
            shimmed = real.nvcc("--dryrun", *words, status=direct.returncode, **variables)
            assert unchanged and shimmed.stderr == direct.stderr, case
            outcomes["malformed"] += 1
        elif plan["problem"]:
            assert "nothing can stand in" in plan["problem"]["message"], case
            outcomes["refused"] += 1
        else:
            shimmed = real.nvcc("--dryrun", *words, status=None, **variables)
            if "family" in shimmed.stderr and shimmed.returncode:
                # The line itself asks for sm_100 and sm_100f, which no toolkit takes together.
                family = re.findall(r"sm_(\d+)f", str(line.flags))
                assert {f"sm_{n}" for n in family} & line.asked or "all" in str(line.flags), case
                outcomes["contradictory"] += 1
                continue
            assert shimmed.returncode == 0, (case, plan["command"], shimmed.stderr)
            built = images_in(shimmed.stderr)
            for gpu in servable:
                if any(runs_on(image, gpu) for image in line.asked):
                    assert any(runs_on(image, gpu) for image in built), (gpu, case, built)
            left = {
                name: value for name, value in variables.items() if name not in plan["environment"]
            }
            assert real.json("explain", "--", *plan["command"][1:], **left)["changes"] == [], case
            outcomes["repaired"] += 1
    print(version, dict(outcomes))
    assert min(outcomes["accepted"], outcomes["repaired"], outcomes["malformed"]) > LINES // 30


def test_narrowing_keeps_the_chosen_gpus_served(real, version, nvcc, supported):
    rng, narrowed = random.Random(f"{SEED} {version}"), 0
    for _ in range(LINES // 3):
        line, gpus = Line(rng, sorted(supported)), rng.sample(supported, rng.choice([1, 1, 2]))
        words, variables = line.deliver(real.work, version)
        whole = real.nvcc("--dryrun", *words, status=None, **variables)
        if whole.returncode or line.is_malformed:
            continue
        arch = " ".join(f"sm_{gpu}" + rng.choice(["", "", "+PTX"]) for gpu in gpus)
        narrow = real.nvcc("--dryrun", *words, status=None, NVCC_SHIM_ARCH=arch, **variables)
        before, after = images_in(whole.stderr), images_in(narrow.stderr)
        case = (arch, line.flags, before, after)
        assert narrow.returncode == 0, (case, narrow.stderr)
        served = [gpu for gpu in gpus if any(runs_on(image, gpu) for image in before)]
        assert all(any(runs_on(image, gpu) for image in after) for gpu in served), case
        # A repair may bring a target that the chosen GPUs do not need.
        if served and not real.run(nvcc, "--dryrun", *words, status=None, **variables).returncode:
            assert all(any(runs_on(image, gpu) for gpu in gpus) for image in after), case
        narrowed += after != before
    print(version, "narrowed", narrowed)
    assert narrowed > LINES // 30


@pytest.mark.parametrize("place", ["file", "variable"])
def test_flags_mean_the_same_once_they_are_on_the_command_line(real, version, nvcc, place):
    rng, compared = random.Random(f"{SEED} {version}"), 0

    def macros(program, text):
        write(real.work / "flags", text)
        words = ["--dryrun", "-E", "empty.cu", *(["-optf", "flags"] if place == "file" else [])]
        result = real.run(
            program, *words, status=None, NVCC_APPEND_FLAGS=None if place == "file" else text
        )
        return re.findall(r'-D "A=.*-D "Z"', result.stderr)

    for _ in range(max(LINES // 20, 40)):
        value = "".join(rng.choices([*'x\\\\"",\'[]', " -D", "[a,b]", "[a b]"], k=rng.randrange(8)))
        if expected := macros(nvcc, f"-DA={value} -DZ -arch=sm_80"):
            # A line that the shim cannot read is left unrepaired, for nvcc to refuse.
            repaired = macros(real.door / "bin/nvcc", f"-DA={value} -DZ -arch=sm_30")
            assert repaired in (expected, []), value
            compared += bool(repaired)
    assert compared >= 5


def test_the_value_of_every_documented_option_stays_a_value(real):
    newest = stored("pypi-nvcc-13.5") / SITE / "nvidia/cu13"
    options = set()
    for root in [*map(toolkit_root, TOOLKITS), newest]:
        manual = real.run(root / "bin/nvcc", "--help").stdout
        options.update(*re.findall(r"^(--\S+) +[<{].* ?\((-\S+)\) *$", manual, re.MULTILINE))
    assert len(options) > 120
    for option in sorted(options - {"-optf", "--options-file", "-ccbin", "--compiler-bindir"}):
        changes = real.json("explain", "--", "-c", "a.cu", option, "-arch=sm_30")["changes"]
        assert changes == [], option


# How nvcc reads brackets changes with 12.0, and how it reads quotes with 12.4.
@pytest.mark.parametrize("version", ["11.8", "12.1", "13.0"])
def test_a_long_options_file_and_guarded_quotes_keep_their_meaning(real, version, nvcc):
    write(real.work / "flags", "-lm " * 750_000 + '-DA="x y" -DB=[1] -arch=sm_30')
    quoted = r"-DC=\"a b\"" if version < "12.4" else r'-DC="\"a b\""'
    words = ["--dryrun", "-E", "empty.cu", "-optf", "flags"]
    repaired = real.nvcc(*words, NVCC_APPEND_FLAGS=f"{quoted} -gencode arch=compute_30,code=sm_30")
    write(real.work / "flags", '-DA="x y" -DB=[1]')
    direct = real.run(nvcc, *words, NVCC_APPEND_FLAGS=quoted)
    (macros,) = set(re.findall(r'-D "A=.*a b\S*', direct.stderr))
    assert macros in repaired.stderr
