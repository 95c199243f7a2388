// fails: c++
int forward(THCudaTensor *input);
