// fails: CUDA=11.8 nvcc -std=c++20
