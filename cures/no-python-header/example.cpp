// fails: c++
#include <Python.h>
