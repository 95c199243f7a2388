// The forms that these functions had up to CUDA 12, as overloads of CUDA 13's. A null pointer for
// the new parameters of a context or for the data of an edge asks for the old behaviour.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#if CUDA_VERSION >= 13000
namespace nvcc_shim
{
inline CUmemLocation driver_location(CUdevice device)
{
    return {device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE,
            device == CU_DEVICE_CPU ? 0 : device};
}
inline cudaMemLocation runtime_location(int device)
{
    return {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
            device == cudaCpuDeviceId ? 0 : device};
}
} // namespace nvcc_shim

inline CUresult cuCtxCreate(CUcontext *context, unsigned flags, CUdevice device)
{
    return cuCtxCreate(context, nullptr, flags, device);
}
inline CUresult cuMemAdvise(CUdeviceptr memory, size_t size, CUmem_advise advice, CUdevice device)
{
    return cuMemAdvise(memory, size, advice, nvcc_shim::driver_location(device));
}
inline CUresult cuMemPrefetchAsync(CUdeviceptr memory, size_t size, CUdevice device,
                                   CUstream stream)
{
    return cuMemPrefetchAsync(memory, size, nvcc_shim::driver_location(device), 0, stream);
}
inline CUresult cuGraphAddNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                               size_t count, CUgraphNodeParams *parameters)
{
    return cuGraphAddNode(node, graph, after, nullptr, count, parameters);
}
inline CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode *from,
                                       const CUgraphNode *to, size_t count)
{
    return cuGraphAddDependencies(graph, from, to, nullptr, count);
}
inline CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode *from,
                                          const CUgraphNode *to, size_t count)
{
    return cuGraphRemoveDependencies(graph, from, to, nullptr, count);
}
inline CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count)
{
    return cuGraphGetEdges(graph, from, to, nullptr, count);
}
inline CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode *found, size_t *count)
{
    return cuGraphNodeGetDependencies(node, found, nullptr, count);
}
inline CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode *found, size_t *count)
{
    return cuGraphNodeGetDependentNodes(node, found, nullptr, count);
}
inline CUresult cuStreamUpdateCaptureDependencies(CUstream stream, CUgraphNode *nodes, size_t count,
                                                  unsigned flags)
{
    return cuStreamUpdateCaptureDependencies(stream, nodes, nullptr, count, flags);
}
// As a template it yields to the new function where the last argument is null.
template <class = void>
CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id,
                                CUgraph *graph, const CUgraphNode **nodes, size_t *count)
{
    return cuStreamGetCaptureInfo(stream, status, id, graph, nodes, nullptr, count);
}

inline cudaError_t cudaMemAdvise(const void *memory, size_t size, cudaMemoryAdvise advice,
                                 int device)
{
    return cudaMemAdvise(memory, size, advice, nvcc_shim::runtime_location(device));
}
inline cudaError_t cudaMemPrefetchAsync(const void *memory, size_t size, int device,
                                        cudaStream_t stream = nullptr)
{
    return cudaMemPrefetchAsync(memory, size, nvcc_shim::runtime_location(device), 0, stream);
}
inline cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                    const cudaGraphNode_t *after, size_t count,
                                    cudaGraphNodeParams *parameters)
{
    return cudaGraphAddNode(node, graph, after, nullptr, count, parameters);
}
inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                            const cudaGraphNode_t *to, size_t count)
{
    return cudaGraphAddDependencies(graph, from, to, nullptr, count);
}
inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                               const cudaGraphNode_t *to, size_t count)
{
    return cudaGraphRemoveDependencies(graph, from, to, nullptr, count);
}
inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                     size_t *count)
{
    return cudaGraphGetEdges(graph, from, to, nullptr, count);
}
inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *found,
                                                size_t *count)
{
    return cudaGraphNodeGetDependencies(node, found, nullptr, count);
}
inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *found,
                                                  size_t *count)
{
    return cudaGraphNodeGetDependentNodes(node, found, nullptr, count);
}
inline cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *nodes,
                                                       size_t count, unsigned flags = 0)
{
    return cudaStreamUpdateCaptureDependencies(stream, nodes, nullptr, count, flags);
}
// As a template it yields to the new function where the last argument is null.
template <class = void>
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **nodes, size_t *count)
{
    return cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, nullptr, count);
}

#define cuCtxCreate_v2 cuCtxCreate
#define cuStreamGetCaptureInfo_v2 cuStreamGetCaptureInfo
#define cudaGetDeviceProperties_v2 cudaGetDeviceProperties
#define cudaGraphAddDependencies_v2 cudaGraphAddDependencies
#define cudaGraphAddNode_v2 cudaGraphAddNode
#define cudaGraphGetEdges_v2 cudaGraphGetEdges
#define cudaGraphNodeGetDependencies_v2 cudaGraphNodeGetDependencies
#define cudaGraphNodeGetDependentNodes_v2 cudaGraphNodeGetDependentNodes
#define cudaGraphRemoveDependencies_v2 cudaGraphRemoveDependencies
#define cudaMemAdvise_v2 cudaMemAdvise
#define cudaMemPrefetchAsync_v2 cudaMemPrefetchAsync
#define cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo
#define cudaStreamGetCaptureInfo_v3 cudaStreamGetCaptureInfo
#define cudaStreamUpdateCaptureDependencies_v2 cudaStreamUpdateCaptureDependencies
#define cudaThreadExit cudaDeviceReset
#define cudaDevAttrMaxTimelineSemaphoreInteropSupported cudaDevAttrTimelineSemaphoreInteropSupported
#endif
