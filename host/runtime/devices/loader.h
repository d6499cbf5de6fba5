/* How Weft reaches OpenCL. With WEFT_LOAD_OPENCL, each clName below stands for a pointer that is
 * found at run time. Weft defines no symbol of those names, so an app may link its own loader.
 *
 * An OpenCL call that is new to Weft must be added to WEFT_OPENCL_CALLS and to the #defines below.
 * Until it is, a build with that option fails to link. */
#ifndef WEFT_RUNTIME_DEVICES_LOADER_H
#define WEFT_RUNTIME_DEVICES_LOADER_H

#include <weft/opencl.h>

#define WEFT_OPENCL_CALLS(CALL)                                                                    \
    CALL(BuildProgram)                                                                             \
    CALL(CreateBuffer)                                                                             \
    CALL(CreateCommandQueue)                                                                       \
    CALL(CreateContext)                                                                            \
    CALL(CreateImage)                                                                              \
    CALL(CreateKernel)                                                                             \
    CALL(CreateProgramWithBinary)                                                                  \
    CALL(CreateProgramWithSource)                                                                  \
    CALL(EnqueueBarrierWithWaitList)                                                               \
    CALL(EnqueueCopyBuffer)                                                                        \
    CALL(EnqueueCopyBufferRect)                                                                    \
    CALL(EnqueueMapBuffer)                                                                         \
    CALL(EnqueueMarkerWithWaitList)                                                                \
    CALL(EnqueueNDRangeKernel)                                                                     \
    CALL(EnqueueReadBuffer)                                                                        \
    CALL(EnqueueReadImage)                                                                         \
    CALL(EnqueueUnmapMemObject)                                                                    \
    CALL(EnqueueWriteBuffer)                                                                       \
    CALL(EnqueueWriteImage)                                                                        \
    CALL(Finish)                                                                                   \
    CALL(Flush)                                                                                    \
    CALL(GetCommandQueueInfo)                                                                      \
    CALL(GetDeviceIDs)                                                                             \
    CALL(GetDeviceInfo)                                                                            \
    CALL(GetEventInfo)                                                                             \
    CALL(GetEventProfilingInfo)                                                                    \
    CALL(GetImageInfo)                                                                             \
    CALL(GetKernelInfo)                                                                            \
    CALL(GetKernelWorkGroupInfo)                                                                   \
    CALL(GetMemObjectInfo)                                                                         \
    CALL(GetPlatformIDs)                                                                           \
    CALL(GetPlatformInfo)                                                                          \
    CALL(GetProgramBuildInfo)                                                                      \
    CALL(GetProgramInfo)                                                                           \
    CALL(ReleaseCommandQueue)                                                                      \
    CALL(ReleaseContext)                                                                           \
    CALL(ReleaseEvent)                                                                             \
    CALL(ReleaseKernel)                                                                            \
    CALL(ReleaseMemObject)                                                                         \
    CALL(ReleaseProgram)                                                                           \
    CALL(RetainCommandQueue)                                                                       \
    CALL(RetainContext)                                                                            \
    CALL(RetainEvent)                                                                              \
    CALL(RetainKernel)                                                                             \
    CALL(RetainMemObject)                                                                          \
    CALL(SetKernelArg)                                                                             \
    CALL(SetMemObjectDestructorCallback)                                                           \
    CALL(WaitForEvents)

#define WEFT_OPENCL_POINTER(name) __typeof__(cl##name) *(name);
typedef struct {
    WEFT_OPENCL_CALLS(WEFT_OPENCL_POINTER)
} weft_opencl_calls;

extern weft_opencl_calls weft_opencl;

/* Call this before the first OpenCL call, on any thread. A library is loaded once and kept for
 * good; after a failure, the next call searches again. Where OpenCL is linked, there is nothing to
 * load. It fails in a process that was forked after an earlier call. */
weft_status weft_opencl_load(void);

#ifdef WEFT_LOAD_OPENCL
#define clBuildProgram weft_opencl.BuildProgram
#define clCreateBuffer weft_opencl.CreateBuffer
#define clCreateCommandQueue weft_opencl.CreateCommandQueue
#define clCreateContext weft_opencl.CreateContext
#define clCreateImage weft_opencl.CreateImage
#define clCreateKernel weft_opencl.CreateKernel
#define clCreateProgramWithBinary weft_opencl.CreateProgramWithBinary
#define clCreateProgramWithSource weft_opencl.CreateProgramWithSource
#define clEnqueueBarrierWithWaitList weft_opencl.EnqueueBarrierWithWaitList
#define clEnqueueCopyBuffer weft_opencl.EnqueueCopyBuffer
#define clEnqueueCopyBufferRect weft_opencl.EnqueueCopyBufferRect
#define clEnqueueMapBuffer weft_opencl.EnqueueMapBuffer
#define clEnqueueMarkerWithWaitList weft_opencl.EnqueueMarkerWithWaitList
#define clEnqueueNDRangeKernel weft_opencl.EnqueueNDRangeKernel
#define clEnqueueReadBuffer weft_opencl.EnqueueReadBuffer
#define clEnqueueReadImage weft_opencl.EnqueueReadImage
#define clEnqueueUnmapMemObject weft_opencl.EnqueueUnmapMemObject
#define clEnqueueWriteBuffer weft_opencl.EnqueueWriteBuffer
#define clEnqueueWriteImage weft_opencl.EnqueueWriteImage
#define clFinish weft_opencl.Finish
#define clFlush weft_opencl.Flush
#define clGetCommandQueueInfo weft_opencl.GetCommandQueueInfo
#define clGetDeviceIDs weft_opencl.GetDeviceIDs
#define clGetDeviceInfo weft_opencl.GetDeviceInfo
#define clGetEventInfo weft_opencl.GetEventInfo
#define clGetEventProfilingInfo weft_opencl.GetEventProfilingInfo
#define clGetImageInfo weft_opencl.GetImageInfo
#define clGetKernelInfo weft_opencl.GetKernelInfo
#define clGetKernelWorkGroupInfo weft_opencl.GetKernelWorkGroupInfo
#define clGetMemObjectInfo weft_opencl.GetMemObjectInfo
#define clGetPlatformIDs weft_opencl.GetPlatformIDs
#define clGetPlatformInfo weft_opencl.GetPlatformInfo
#define clGetProgramBuildInfo weft_opencl.GetProgramBuildInfo
#define clGetProgramInfo weft_opencl.GetProgramInfo
#define clReleaseCommandQueue weft_opencl.ReleaseCommandQueue
#define clReleaseContext weft_opencl.ReleaseContext
#define clReleaseEvent weft_opencl.ReleaseEvent
#define clReleaseKernel weft_opencl.ReleaseKernel
#define clReleaseMemObject weft_opencl.ReleaseMemObject
#define clReleaseProgram weft_opencl.ReleaseProgram
#define clRetainCommandQueue weft_opencl.RetainCommandQueue
#define clRetainContext weft_opencl.RetainContext
#define clRetainEvent weft_opencl.RetainEvent
#define clRetainKernel weft_opencl.RetainKernel
#define clRetainMemObject weft_opencl.RetainMemObject
#define clSetKernelArg weft_opencl.SetKernelArg
#define clSetMemObjectDestructorCallback weft_opencl.SetMemObjectDestructorCallback
#define clWaitForEvents weft_opencl.WaitForEvents
#endif

#endif
