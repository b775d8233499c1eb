// Compiles only if every row of OCL_FUNCTIONS agrees with the Khronos headers. test/spec.test.ts compiles it.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <type_traits>

#include "driver/functions.h"

namespace {

using namespace ocl::abi;

// Whether our type travels as theirs does. The parameters that native code fills in must be the very ones.
template <typename Ours, typename Theirs>
constexpr bool sameParameter() {
  return sizeof(Ours) == sizeof(Theirs) && std::is_pointer_v<Ours> == std::is_pointer_v<Theirs> &&
         (!std::is_same_v<Ours, WaitList> ||
          std::is_same_v<Theirs, const cl_event*>)&&std::is_same_v<Ours, EventOut> ==
             std::is_same_v<Theirs, cl_event*> &&
         (!std::is_same_v<Ours, ErrorOut> || std::is_same_v<Theirs, cl_int*>);
}

// The type that each kind of result has in the headers.
namespace result {
using None = cl_int;
using Void = void;
using Context = cl_context;
using Queue = cl_command_queue;
using Memory = cl_mem;
using Sampler = cl_sampler;
using Program = cl_program;
using Kernel = cl_kernel;
using Event = cl_event;
using Mapping = void*;
using Svm = void*;
}  // namespace result

template <typename... Ours>
struct Row {
  template <typename Expected, typename Result, typename... Theirs>
  static constexpr bool matches(Result(CL_API_CALL*)(Theirs...)) {
    if constexpr (sizeof...(Ours) == sizeof...(Theirs)) {
      return std::is_same_v<Expected, Result> && (sameParameter<Ours, Theirs>() && ...);
    } else {
      return false;
    }
  }
};

#define X(slot, name, kind, ...)                                                                     \
  static_assert(offsetof(cl_icd_dispatch, name) == slot * sizeof(void*), #name " has another slot"); \
  static_assert(Row<__VA_ARGS__>::matches<result::kind>(decltype(cl_icd_dispatch::name){}),          \
                #name " has another signature");
OCL_FUNCTIONS(X)
#undef X

static_assert(!Row<P, P>::matches<result::None>(clFlush), "a wrong count must not pass");
static_assert(!Row<L>::matches<result::None>(clFlush), "an integer must not pass for a pointer");
static_assert(!Row<L, P>::matches<result::None>(clWaitForEvents), "a wrong size must not pass");

}  // namespace
