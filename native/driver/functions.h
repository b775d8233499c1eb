// Every OpenCL entry point that the project calls, reduced to what the calling convention needs.
// test/native/abi.cc checks each row against the Khronos headers.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef _WIN32
#define OCL_CALL __stdcall
#else
#define OCL_CALL
#endif

namespace ocl {

static_assert(sizeof(void*) == 8, "opencl-ts supports 64-bit systems only");

using Status = int32_t;

namespace abi {

using P = void*;
using U = uint32_t;
using L = uint64_t;
using Z = size_t;

// Parameters that `invoke` supplies itself. Each has its own type so that overloads can find it.
enum class WaitCount : uint32_t {};
using WaitList = const struct WaitListTag*;
using EventOut = struct EventOutTag*;
using ErrorOut = Status*;

}  // namespace abi

// What a function returns, which decides how the result is released.
enum class Kind { None, Void, Context, Queue, Memory, Sampler, Program, Kernel, Event, Mapping, Svm, Host };

template <Kind>
struct Returned {
  using Type = void*;
};
template <>
struct Returned<Kind::None> {
  using Type = Status;
};
template <>
struct Returned<Kind::Void> {
  using Type = void;
};

}  // namespace ocl

#define OCL_EVENTS WaitCount, WaitList, EventOut

// X(slot in the cl_khr_icd dispatch table, name, Kind of the result, parameters...)
// clang-format off
#define OCL_FUNCTIONS(X) \
  X(0, clGetPlatformIDs, None, U, P, P) \
  X(1, clGetPlatformInfo, None, P, U, Z, P, P) \
  X(2, clGetDeviceIDs, None, P, L, U, P, P) \
  X(3, clGetDeviceInfo, None, P, U, Z, P, P) \
  X(4, clCreateContext, Context, P, U, P, P, P, ErrorOut) \
  X(6, clRetainContext, None, P) \
  X(7, clReleaseContext, None, P) \
  X(8, clGetContextInfo, None, P, U, Z, P, P) \
  X(9, clCreateCommandQueue, Queue, P, P, L, ErrorOut) \
  X(10, clRetainCommandQueue, None, P) \
  X(11, clReleaseCommandQueue, None, P) \
  X(12, clGetCommandQueueInfo, None, P, U, Z, P, P) \
  X(14, clCreateBuffer, Memory, P, L, Z, P, ErrorOut) \
  X(17, clRetainMemObject, None, P) \
  X(18, clReleaseMemObject, None, P) \
  X(19, clGetSupportedImageFormats, None, P, L, U, U, P, P) \
  X(20, clGetMemObjectInfo, None, P, U, Z, P, P) \
  X(21, clGetImageInfo, None, P, U, Z, P, P) \
  X(22, clCreateSampler, Sampler, P, U, U, U, ErrorOut) \
  X(23, clRetainSampler, None, P) \
  X(24, clReleaseSampler, None, P) \
  X(25, clGetSamplerInfo, None, P, U, Z, P, P) \
  X(26, clCreateProgramWithSource, Program, P, U, P, P, ErrorOut) \
  X(27, clCreateProgramWithBinary, Program, P, U, P, P, P, P, ErrorOut) \
  X(28, clRetainProgram, None, P) \
  X(29, clReleaseProgram, None, P) \
  X(30, clBuildProgram, None, P, U, P, P, P, P) \
  X(32, clGetProgramInfo, None, P, U, Z, P, P) \
  X(33, clGetProgramBuildInfo, None, P, P, U, Z, P, P) \
  X(34, clCreateKernel, Kernel, P, P, ErrorOut) \
  X(36, clRetainKernel, None, P) \
  X(37, clReleaseKernel, None, P) \
  X(38, clSetKernelArg, None, P, U, Z, P) \
  X(39, clGetKernelInfo, None, P, U, Z, P, P) \
  X(40, clGetKernelWorkGroupInfo, None, P, P, U, Z, P, P) \
  X(41, clWaitForEvents, None, U, P) \
  X(42, clGetEventInfo, None, P, U, Z, P, P) \
  X(43, clRetainEvent, None, P) \
  X(44, clReleaseEvent, None, P) \
  X(45, clGetEventProfilingInfo, None, P, U, Z, P, P) \
  X(46, clFlush, None, P) \
  X(47, clFinish, None, P) \
  X(48, clEnqueueReadBuffer, None, P, P, U, Z, Z, P, OCL_EVENTS) \
  X(49, clEnqueueWriteBuffer, None, P, P, U, Z, Z, P, OCL_EVENTS) \
  X(50, clEnqueueCopyBuffer, None, P, P, P, Z, Z, Z, OCL_EVENTS) \
  X(51, clEnqueueReadImage, None, P, P, U, P, P, Z, Z, P, OCL_EVENTS) \
  X(52, clEnqueueWriteImage, None, P, P, U, P, P, Z, Z, P, OCL_EVENTS) \
  X(53, clEnqueueCopyImage, None, P, P, P, P, P, P, OCL_EVENTS) \
  X(54, clEnqueueCopyImageToBuffer, None, P, P, P, P, P, Z, OCL_EVENTS) \
  X(55, clEnqueueCopyBufferToImage, None, P, P, P, Z, P, P, OCL_EVENTS) \
  X(56, clEnqueueMapBuffer, Mapping, P, P, U, L, Z, Z, OCL_EVENTS, ErrorOut) \
  X(57, clEnqueueMapImage, Mapping, P, P, U, L, P, P, P, P, OCL_EVENTS, ErrorOut) \
  X(58, clEnqueueUnmapMemObject, None, P, P, P, OCL_EVENTS) \
  X(59, clEnqueueNDRangeKernel, None, P, P, U, P, P, P, OCL_EVENTS) \
  X(66, clCreateFromGLBuffer, Memory, P, L, U, ErrorOut) \
  X(69, clCreateFromGLRenderbuffer, Memory, P, L, U, ErrorOut) \
  X(70, clGetGLObjectInfo, None, P, P, P) \
  X(71, clGetGLTextureInfo, None, P, U, Z, P, P) \
  X(72, clEnqueueAcquireGLObjects, None, P, U, P, OCL_EVENTS) \
  X(73, clEnqueueReleaseGLObjects, None, P, U, P, OCL_EVENTS) \
  X(74, clGetGLContextInfoKHR, None, P, U, Z, P, P) \
  X(81, clSetEventCallback, None, P, U, P, P) \
  X(82, clCreateSubBuffer, Memory, P, L, U, P, ErrorOut) \
  X(83, clSetMemObjectDestructorCallback, None, P, P, P) \
  X(86, clEnqueueReadBufferRect, None, P, P, U, P, P, P, Z, Z, Z, Z, P, OCL_EVENTS) \
  X(87, clEnqueueWriteBufferRect, None, P, P, U, P, P, P, Z, Z, Z, Z, P, OCL_EVENTS) \
  X(88, clEnqueueCopyBufferRect, None, P, P, P, P, P, P, Z, Z, Z, Z, OCL_EVENTS) \
  X(93, clCreateSubDevices, None, P, P, U, P, P) \
  X(94, clRetainDevice, None, P) \
  X(95, clReleaseDevice, None, P) \
  X(96, clCreateImage, Memory, P, L, P, P, P, ErrorOut) \
  X(97, clCreateProgramWithBuiltInKernels, Program, P, U, P, P, ErrorOut) \
  X(98, clCompileProgram, None, P, U, P, P, U, P, P, P, P) \
  X(99, clLinkProgram, Program, P, U, P, P, U, P, P, P, ErrorOut) \
  X(101, clGetKernelArgInfo, None, P, U, U, Z, P, P) \
  X(102, clEnqueueFillBuffer, None, P, P, P, Z, Z, Z, OCL_EVENTS) \
  X(103, clEnqueueFillImage, None, P, P, P, P, P, OCL_EVENTS) \
  X(104, clEnqueueMigrateMemObjects, None, P, U, P, L, OCL_EVENTS) \
  X(105, clEnqueueMarkerWithWaitList, None, P, OCL_EVENTS) \
  X(106, clEnqueueBarrierWithWaitList, None, P, OCL_EVENTS) \
  X(108, clCreateFromGLTexture, Memory, P, L, U, U, U, ErrorOut) \
  X(123, clCreateCommandQueueWithProperties, Queue, P, P, P, ErrorOut) \
  X(124, clCreatePipe, Memory, P, L, U, U, P, ErrorOut) \
  X(125, clGetPipeInfo, None, P, U, Z, P, P) \
  X(126, clSVMAlloc, Svm, P, L, Z, U) \
  X(127, clSVMFree, Void, P, P) \
  X(134, clSetKernelArgSVMPointer, None, P, U, P) \
  X(135, clSetKernelExecInfo, None, P, U, Z, P) \
  X(138, clCreateProgramWithIL, Program, P, P, Z, ErrorOut) \
  X(140, clGetDeviceAndHostTimer, None, P, P, P) \
  X(141, clGetHostTimer, None, P, P) \
  X(142, clGetKernelSubGroupInfo, None, P, P, U, Z, P, Z, P, P) \
  X(143, clSetDefaultDeviceCommandQueue, None, P, P, P) \
  X(145, clSetProgramSpecializationConstant, None, P, U, Z, P)
// clang-format on
