"""No password or token is printed or stored, and all other text stays as it is."""

import base64
import shlex
import shutil
import stat

import pytest
from machine import ROOT, SANITIZED, quote, script, write
from mirror import Handler

UNIT = ROOT / SANITIZED / "bin/unit"
# The secret is X9X, or holds it at both ends.
SECRETS = [
    "pip install --index-url https://me:X9X@host/simple torch", "https://X9X@host/a.git",
    "git+https://X9X:x-oauth-basic@host/a.git@v1", "https://me:X9X@X9X@host/", "http://me:X9X/X9X@host",
    "\"https://me:X9X'X9X@host\"", "ssh://me:X9X@host", "--mirror=https://me:X9X@host",
    "https://host/t/X9X/channel", "'https://host/a?v=1&access_token=X9X&b=2'", "'https://host/?sig=X9X'",
    "'https://host/?X-Amz-Credential=X9X&X-Amz-Signature=X9X'", "https_proxy=http://me:X9X@proxy:80",
    "make API_TOKEN=X9X all", "make 'API_TOKEN=X9X X9X' all", "make \"API_TOKEN=X9X' X9X\" all",
    "-DAPI_TOKEN=X9X", "'-DAPI_TOKEN=\"X9X X9X\"'", "-D apiKey=X9X", "-DHF_TOKEN:STRING=X9X",
    "-Xcompiler=-DSECRET=X9X", "-C cmake.define.DB_PASSWORD=X9X", "PGPASSWORD=X9X", "DB_PASS=X9X",
    "AWS_SECRET_ACCESS_KEY=X9X", "SECRET_KEY_BASE=X9X", "HF_TOKEN_PROD=X9X", "--auth=me:X9X",
    "--password X9X", "--password 'X9X X9X'", "--api-key X9X", "--token=X9X", "--credentials X9X",
    "sh -c 'make TOKEN=X9X all'", "sh -c \"make TOKEN='X9X X9X' all\"", "sh -c 'a --token X9X'",
    "-H 'Authorization: Bearer X9X'", "'TOKEN=X9X\nX9X'", "'PASSWORD=$X9X'",
]  # fmt: skip
HARMLESS = [
    "-DKEY_SIZE=32", "-DKEY_TYPE=int", "-DKEY_T=uint64_t", "TOKENIZERS_PARALLELISM=false", "--keep a.cu",
    "--keep-dir=out", "-DEOS_TOKEN=50256", "-DMAX_TOKENS=BIG", "-DUSE_AUTH=ON", "-DUSE_TOKEN a.cu",
    "pip install tiktoken==0.7 google-auth==2.1 secret==1.0 keyring", "--keyring-provider import",
    "--password-file=/run/p", "SSH_AUTH_SOCK=/tmp/s", "PWD=/work", "MONKEY=ape", "AUTHOR=me",
    "--no-auth build", "--token --verbose", "-Rpass=inline", "'https://me:${PASSWORD}@host'", "'TOKEN=$TOKEN'",
    "git+ssh://git@host/a.git@v1", "git+https://host:8080/a.git@v1#egg=a", "http://[::1]:80/a@b",
    "/home/t/me/src", "-gencode=arch=compute_80,code=sm_80", "write 'key = value'",
]  # fmt: skip


def masked(machine, line):
    """As text, and as words."""
    text = machine.run(UNIT, "--masked", line).stdout
    assert machine.run(UNIT, "--masked", text).stdout == text
    return text, machine.run(UNIT, "--masked-words", *shlex.split(line)).stdout.split("\0")


@pytest.mark.parametrize("line", SECRETS)
def test_a_secret_is_masked(machine, line):
    words = shlex.split(line)
    text, shown = masked(machine, shlex.join(words))
    assert "X9X" not in text + str(shown) and "****" in text
    assert [word for word in shown if "****" not in word] == [w for w in words if "X9X" not in w]
    assert len(shlex.split(text)) == len(words)


@pytest.mark.parametrize("line", HARMLESS)
def test_other_text_stays(machine, line):
    assert masked(machine, line) == (line, shlex.split(line))


def holders(machine):
    files = [p for folder in (machine.state, machine.root / "tmp") for p in folder.rglob("*")]
    return [path for path in files if path.is_file() and b"X9X" in path.read_bytes()]


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("words", ["API_TOKEN=X9X", "--index-url https://me:X9X@host/simple"])
def test_a_refusals_fix_and_the_journal_hold_none(machine, words):
    machine.toolkit("13.0")
    venv = machine.venv(cuda="12.6", activate=True)
    write(venv / "bin/pip", f"#!{venv}/bin/python\nimport os\nos.system('nvcc -c a.cu')\n")
    said = machine.shim("run", "--", "pip", "install", *words.split(), status=None).text
    assert "fix:" in said and "****" in said
    assert "X9X" not in said + machine.shim("log").text and holders(machine) == []


def test_the_compiler_gets_the_secret_and_no_report_does(machine):
    machine.toolkit("12.6")
    log = write(machine.state / "verbose.log", "")
    log.chmod(0o644)
    machine.env["NVCC_SHIM_ADD"] = "'-DAPI_KEY=X9X X9X'"
    words = ["-c", "a.cu", "-DTOKEN=X9X X9X"]
    call = machine.compile(*words, NVCC_SHIM_LOG=log)
    assert call.args == [*words, "-DAPI_KEY=X9X X9X"] and "-DTOKEN=****" in log.read_text()
    assert mode(log) == mode(machine.state / "journal") == 0o600
    said = call.stderr + machine.compile(*words, NVCC_SHIM_VERBOSE=2).stderr
    for options in ([], ["--json"]):
        said += machine.shim("explain", *options, "--", *words).text
        said += machine.shim("log", *options).text
    assert "X9X" not in said and holders(machine) == []


def test_the_log_leaves_the_mode_of_a_redirected_stderr(machine):
    machine.toolkit("12.6")
    machine.sh("umask 022; nvcc -c a.cu 2>out", NVCC_SHIM_LOG="/dev/stderr")
    assert mode(machine.work / "out") == 0o644 and "run: " in (machine.work / "out").read_text()


@pytest.mark.parametrize("command", ["nvcc-shim log", "NVCC_SHIM_ADD=-O2 nvcc -c a.cu"])
def test_an_earlier_releases_journal_is_cleaned(machine, command):
    machine.toolkit("12.6")
    line = "1700000000\t/src\t  fix: nvcc-shim run -- pip install -i https://me:X9X@host/ a\n"
    files = [write(machine.state / name, line) for name in ("journal", "journal.old")]
    assert "X9X" not in machine.sh(command).text and holders(machine) == []
    assert [mode(path) for path in files] == [0o600, 0o600]
    assert machine.shim("log").stdout.count("pip install -i https://****@host/ a\n") == 2


def test_an_earlier_releases_waiting_notices_are_removed(machine):
    machine.toolkit("12.6")
    write(machine.state / "cache/told/1", "-fix: nvcc-shim run -- make API_TOKEN=X9X\0")
    machine.compile(NVCC_SHIM_ADD="-O2")
    assert holders(machine) == []


def test_only_the_mirror_sees_its_password(machine, mirror, monkeypatch):
    mirror.publish_fake(machine, "12.6")
    logins, serve = set(), Handler.do_GET
    monkeypatch.setattr(
        Handler, "do_GET", lambda self: (logins.add(self.headers["Authorization"]), serve(self))
    )
    curl, lines = shutil.which("curl", path=machine.env["PATH"]), machine.root / "curl-lines"
    script(machine.bin / "curl", f'echo "$*" >>{quote(lines)}; exec {curl} "$@"')
    machine.env["NVCC_SHIM_MIRROR"] = mirror.url.replace("://", "://me:X9X@")
    said = machine.shim("fetch", "12.6").text + machine.shim("fetch", "12.4", status=1).text
    assert logins == {"Basic " + base64.b64encode(b"me:X9X").decode()}
    assert "X9X" not in said + lines.read_text() and "****@127.0.0.1" in said
    assert holders(machine) == []
