#include "shim/check/check.h"

Site site_of(const char *python, const Settings *settings, const Machine *machine)
{
    python = path_absolute(python);
    Site site = {python, .sites = python_package_folders(python),
                 .torch = torch_of_python(python, TORCH_NEARBY)};
    const char *usual = environment_python();
    site.is_named =
        !usual || !same_file(path_parent(usual), path_parent(python)) || !same_file(usual, python);
    Set names = {0};
    site.packages = FILTER(package, packages_in(site.sites), set_add(&names, package->name));
    if (settings_are(settings, KEY_GPUS, "none"))
        return site;
    site.gpus = machine_archs(machine);
    site.driver_reads = site.gpus.count ? machine->newest_cuda : (Version){0};
    site.gpus = site.gpus.count ? site.gpus : settings_archs(settings, KEY_GPUS);
    return site;
}
