"""
Seeded schedules, which interleave the steps of builds with all that can change under them.

    programs.c   the compilers, which write into each object what its code depends on
    world.py     a machine with toolkits, PyTorch and terminals, which is reset for each schedule
    project.py   what is built: the build tool, the layout, and the foreign files
    build.py     one build, step by step, and the verdict on how it ended
    schedule.py  the drawing of projects, builds and events from a seed
    __main__.py  the driver of `make schedules`
"""
