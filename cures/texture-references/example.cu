// fails: CUDA=12.6 nvcc
texture<float, 1, cudaReadModeElementType> image;
