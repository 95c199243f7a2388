"""
Starts the hook in a Python that finds this directory on PYTHONPATH, after the sitecustomize that
it would have run otherwise. Any Python may read this, and one that is too old is left alone.
"""

import os
import sys

boot = os.path.dirname(__file__)
sys.path[:] = [entry for entry in sys.path if entry != boot]
this = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as error:
    if "sitecustomize" not in str(error):
        raise
finally:
    sys.modules.setdefault("sitecustomize", this)

home = os.path.dirname(boot)
enabled = getattr(sys.modules.get("nvcc_shim"), "Watcher", None)
is_running = enabled and home == sys.modules["nvcc_shim"].FOLDER
if sys.version_info[:2] >= (3, 9) and not is_running and "nvcc_shim_boot" not in sys.modules:
    # The environment's own hook may be of another release, and two would do everything twice.
    sys.meta_path[:] = [
        each
        for each in sys.meta_path
        if getattr(each, "__module__", "").split(".")[0] != "nvcc_shim"
    ]
    from importlib.machinery import SourceFileLoader

    hook = sys.modules["nvcc_shim_boot"] = type(sys)("nvcc_shim_boot")
    hook.__path__, hook.__file__ = [home], os.path.join(home, "__init__.py")
    SourceFileLoader(hook.__name__, hook.__file__).exec_module(hook)
    hook.install(bool(enabled))
