// build: CUDA=13.0 nvcc -lcuda
// was: CUDA=12.6 nvcc -lcuda
// prints on a GPU: flags 4; at 0 -1 0 -1; edges 1 1 1 0; captured 1 1 0; status 0
#include <cstdio>
#include <cuda.h>

__global__ void kernel()
{
}

int status;

void show_place(const void *memory, cudaMemRangeAttribute which)
{
    int device = -9;
    status |= cudaDeviceSynchronize();
    status |= cudaMemRangeGetAttribute(&device, sizeof device, which, memory, 4096);
    std::printf(" %d", device);
}

int main()
{
    CUcontext context;
    unsigned flags = 0;
    status |= cuInit(0);
    status |= cuCtxCreate_v2(&context, CU_CTX_SCHED_BLOCKING_SYNC, 0);
    status |= cuCtxGetFlags(&flags);
    std::printf("flags %u; at", flags & CU_CTX_SCHED_MASK);

    void *memory;
    status |= cudaMallocManaged(&memory, 4096);
    status |= cudaMemPrefetchAsync(memory, 4096, 0);
    show_place(memory, cudaMemRangeAttributeLastPrefetchLocation);
    status |= cuMemPrefetchAsync(CUdeviceptr(memory), 4096, CU_DEVICE_CPU, nullptr);
    show_place(memory, cudaMemRangeAttributeLastPrefetchLocation);
    status |= cuMemAdvise(CUdeviceptr(memory), 4096, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, 0);
    show_place(memory, cudaMemRangeAttributePreferredLocation);
    status |= cudaMemAdvise(memory, 4096, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId);
    show_place(memory, cudaMemRangeAttributePreferredLocation);

    cudaGraph_t graph;
    cudaGraphNode_t first, second;
    size_t edges, before, after, left;
    status |= cudaGraphCreate(&graph, 0);
    status |= cudaGraphAddEmptyNode(&first, graph, nullptr, 0);
    status |= cudaGraphAddEmptyNode(&second, graph, nullptr, 0);
    status |= cudaGraphAddDependencies(graph, &first, &second, 1);
    status |= cudaGraphGetEdges(graph, nullptr, nullptr, &edges);
    status |= cudaGraphNodeGetDependencies(second, nullptr, &before);
    status |= cuGraphNodeGetDependentNodes(first, nullptr, &after);
    status |= cuGraphRemoveDependencies(graph, &first, &second, 1);
    status |= cuGraphGetEdges(graph, nullptr, nullptr, &left);
    std::printf("; edges %zu %zu %zu %zu; ", edges, before, after, left);

    cudaStream_t stream;
    cudaStreamCaptureStatus capture;
    const cudaGraphNode_t *nodes;
    status |= cudaStreamCreate(&stream);
    status |= cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    kernel<<<1, 1, 0, stream>>>();
    status |= cudaStreamGetCaptureInfo(stream, &capture, nullptr, &graph, &nodes, &before);
    status |= cudaStreamUpdateCaptureDependencies(stream, nullptr, size_t(0),
                                                  cudaStreamSetCaptureDependencies);
    status |= cudaStreamGetCaptureInfo(stream, &capture, nullptr, &graph, &nodes, &after);
    std::printf("captured %d %zu %zu; status %d\n", capture, before, after, status);
}
