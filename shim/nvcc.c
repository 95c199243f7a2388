/*
 * The drop-in: nvcc, and under another name the C++ driver. It has no flags of its own.
 *
 * A map of the source, from the ground up. A directory uses only those listed before it, and has
 * one header that declares what each of its files offers.
 *
 *   shim/base/       memory, text, paths, files, child processes, messages, the journal
 *   shim/system/     processes, GPUs and their architectures, memory
 *   shim/build/      the build that a call is part of, and its record: what it decided and wrote
 *   shim/arguments/  the grammars of nvcc and c++, and a command that can be edited and copied
 *   shim/toolkit/    finding toolkits, their layouts and their facts
 *   config/          the table of keys, the .nvccrc reader, the trust rule
 *   shim/pytorch/    finding the PyTorch that builds, and its facts
 *   shim/host/       host compilers, and the one policy of which suit
 *   shim/cuda_root/  views, the front door, and who is using it
 *   shim/context/    the one decision, and the variables that hand it to a whole build
 *   shim/rewrite/    the pure rules: targets, macros, the project's flags
 *   shim/cure/       the matcher and the edits for the cures, which are data in cures/
 *   shim/speed/      what only makes a compile faster: lean headers, steps, kept objects, shares
 *   shim/call/       one call: joining its build, rewriting, running, retrying, announcing
 *   shim/fetch/      downloads
 *   shim/check/      installed extensions: what they were built for, and whether they load
 *   shim/doctor/     the checks of a machine, and of a log
 *   shim/install/    the grammars of pip, uv and setup.py lines, and what each installer needs
 *   shim/cli/        nvcc-shim, the command for people
 *
 * This program ends at shim/call/. The import hook is in python/.
 */
#include "shim/call/call.h"

int main(int argc, char **argv)
{
    Call call;
    Strings arguments = strings_from((const char *const *)argv + (argc > 0));
    RealCompiler real = cxx_driver_real_compiler(invoked_path());
    Request request = {path_prefix(invoked_path()),
                       .download = real.compiler ? DOWNLOAD_NEVER : DOWNLOAD_IF_SET};
    const char *ccache;
    stop_on(ccache_move_behind(arguments, &ccache));
    real.launcher = ccache ? ccache : real.launcher;
    Problem *problem = call_decide(&call, request, real, arguments);
    refuse_on(&call, call_join_build(&call, problem ? problem : call_rewrite(&call)));
    if (call.context.selection.toolkit && sccache_hashes_output(arguments))
        dprintf(STDOUT_FILENO, "/* nvcc-shim %s */\n", fingerprint(&call.context));
    announce(&call, call.command);
    if (call.may_retry)
        compile_and_cure(&call);
    become_compiler(&call);
}
