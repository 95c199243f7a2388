/*
 * Before main, a static glibc prepares for dlopen: it reads /proc/self/exe, sets up the vDSO and
 * library paths, and write-protects its tables (RELRO). That is a fifth of what the shim adds to a
 * call, and nvcc loads no library, so the linker calls this instead (--wrap in the Makefile).
 * A dynamic build, and any other C library, has no such step.
 */
void __wrap__dl_non_dynamic_init(void) // NOLINT(bugprone-reserved-identifier)
{
}
