/* The table of commands. */
#include "shim/cli/cli.h"

const CliCommand cli_commands[] = {
    {"run", command_run, "run a build with the right toolkit", "-- COMMAND...", 1, ANY_NUMBER,
     "cuda python fetch",
     "Points CUDA_HOME, CUDA_PATH, CUDACXX, PATH and the host compiler at the selected toolkit\n"
     "for this one command, whatever the shell has exported.",
     "nvcc-shim run -- pip install .\n"
     "nvcc-shim run --cuda 12.6 -- cmake -B build"},
    {"env", command_env, "print the same variables for a shell to evaluate", "", 0, 0,
     "cuda shell python", "Evaluating it twice changes nothing.",
     "eval \"$(nvcc-shim env)\"\n"
     "nvcc-shim env --shell fish | source"},
    {"enable", command_enable, "let plain pip and JIT builds find the right toolkit", "", 0, 0,
     "python",
     "Adds an import hook to a Python environment. It does for each extension build what `run`\n"
     "does, and leaves the rest of the program alone.",
     "nvcc-shim enable\n"
     "nvcc-shim enable --python ~/venvs/train"},
    {"disable", command_disable, "remove that import hook", "", 0, 0, "python",
     "To turn the shim itself off, export NVCC_SHIM_DISABLE=1.", "nvcc-shim disable"},
    {"list", command_list, "list the toolkits that are installed", "", 0, 0, "json python",
     "Marks the one that a build here would get, and says why any cannot be used.",
     "nvcc-shim list\n"
     "nvcc-shim list --json"},
    {"which", command_which, "print the real nvcc that a build here would get", "", 0, 0,
     "cuda python", "The path goes to stdout, and on a terminal the reason goes to stderr.",
     "nvcc-shim which\n"
     "\"$(nvcc-shim which --cuda 12.6)\" --version"},
    {"pin", command_pin, "fix the toolkit for this directory", "[VERSION]", 0, 1, "file python",
     "Sets `cuda` in .nvccrc and keeps the rest of the file. With no version it pins the toolkit\n"
     "that suits PyTorch; `torch` undoes a pin.",
     "nvcc-shim pin 12.6\n"
     "nvcc-shim pin /opt/cuda-12.4"},
    {"trust", command_trust, "let a .nvccrc name programs and files", "[FILE]", 0, 1, "",
     "Records the content of the nearest .nvccrc. Any later edit needs trust again.",
     "nvcc-shim trust"},
    {"fetch", command_fetch, "download a toolkit, without root", "[VERSION]", 0, 1,
     "minimal compiler source mirror yes python for-build torch gcc ccache",
     "With no version it brings the one that the pin or PyTorch asks for. When no installed host\n"
     "compiler suits the toolkit, it brings one too. NVCC_SHIM_SOURCE and NVCC_SHIM_MIRROR stand\n"
     "for --source and --mirror.",
     "nvcc-shim fetch\n"
     "nvcc-shim fetch --minimal 12.6\n"
     "nvcc-shim fetch --source nvidia 11.8"},
    {"remove", command_remove_fetched, "delete a toolkit, gcc or ccache that fetch installed",
     "VERSION", 1, 1, "", "Nothing else is ever deleted.",
     "nvcc-shim remove 12.6\n"
     "nvcc-shim remove gcc-12"},
    {"cache", command_cache, "show or empty the cache of finished objects", "", 0, 0, "clear",
     "A build of a PyTorch extension reuses the objects of earlier ones, also of those that "
     "failed.\n"
     "The oldest go when the cache is full.",
     "nvcc-shim cache\n"
     "nvcc-shim cache --clear"},
    {"doctor", command_doctor, "check this machine, or explain a failed build's log", "[FILE | -]",
     0, 1, "json python",
     "Each problem comes with its fix. The exit status is 0 when a build can succeed; for a log,\n"
     "when no known failure is in it.",
     "nvcc-shim doctor\n"
     "pip install -v . 2>&1 | nvcc-shim doctor -"},
    {"check", command_check, "check that the installed extensions load, and serve the GPUs",
     "[PACKAGE... | WHEEL]", 0, INT_MAX, "json python",
     "Reads their files and imports nothing. With no GPU here, it checks for those of the `gpus`\n"
     "setting. The exit status is 1 when an extension does not work.",
     "nvcc-shim check\n"
     "nvcc-shim check flash-attn\n"
     "nvcc-shim check dist/*.whl"},
    {"rebuild", command_rebuild, "build again the extensions that check finds broken",
     "[PACKAGE...]", 0, INT_MAX, "yes python",
     "Builds the same version from the same source, with the installer that installed it. It "
     "shows\n"
     "its plan and asks first. A failure leaves the old install whole. A package that is named is\n"
     "rebuilt even if it works.",
     "nvcc-shim rebuild\n"
     "nvcc-shim rebuild --yes flash-attn"},
    {"explain", command_explain, "show what nvcc would do with these arguments", "-- ARGUMENT...",
     1, ANY_NUMBER, "json cuda python", "Prints each change with its reason, and compiles nothing.",
     "nvcc-shim explain -- -arch=sm_35 -c kernel.cu"},
    {"log", command_log, "show what the shim changed or refused lately", "", 0, 0, "all json",
     "pip hides the output of a build that succeeds; the journal keeps it.", "nvcc-shim log"},
    {"door", command_door, "point the front door at the selected toolkit", "", 0, 0, "cuda python",
     "The front door is the install directory, whose include and lib64 show one toolkit.\n"
     "A setup.py moves it by itself; a Makefile that reads those directories does not.",
     "nvcc-shim door --cuda 12.6"},
    {"completion", command_completion, "print the completions for a shell", "SHELL", 1, 1, "",
     "SHELL is bash, zsh or fish.",
     "source <(nvcc-shim completion bash)\n"
     "nvcc-shim completion fish | source"},
    {"help", command_help, "explain a command, the settings or the cures",
     "[COMMAND | settings | cures]", 0, 1, "", "The manual pages are nvcc-shim(1) and nvccrc(5).",
     "nvcc-shim help fetch\n"
     "nvcc-shim help settings"},
    /* For the import hook. */
    {"hook", command_hook, NULL, "TORCH_FOLDER", 1, 1, ""},
    {0},
};
