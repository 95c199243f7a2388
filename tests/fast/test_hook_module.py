from machine import ROOT, SITE, script, write


def test_an_entry_without_a_value_unsets_its_variable(machine):
    venv = machine.venv(cuda="12.6")
    for name in ("nvcc_shim.pth", "nvcc_shim/__init__.py"):
        write(venv / SITE / name, (ROOT / "python" / name).read_bytes())
    script(venv / SITE / "nvcc_shim/bin/nvcc-shim", r"printf '%s\0' A B= C=x=y NEVER_SET")
    code = "import os, torch.utils.cpp_extension; print([os.environ.get(name) for name in 'ABC'])"
    assert machine.run(venv / "bin/python", "-c", code, A=1, B=1).text == "[None, '', 'x=y']\n"
