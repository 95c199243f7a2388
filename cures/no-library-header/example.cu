// fails: CUDA=12.9 CXX=gcc-14 c++ -x c++
#include <cusparse.h>
