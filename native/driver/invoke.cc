#include "driver/invoke.h"

#include <mutex>
#include <tuple>

namespace ocl {
namespace {

using namespace abi;

template <typename T>
T take(Frame& frame) {
  if constexpr (std::is_same_v<T, WaitCount> || std::is_same_v<T, WaitList>) {
    return T{};
  } else if constexpr (std::is_same_v<T, EventOut>) {
    return reinterpret_cast<EventOut>(frame.event);
  } else if constexpr (std::is_same_v<T, ErrorOut>) {
    return &frame.status;
  } else if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(*frame.next++);
  } else {
    return static_cast<T>(*frame.next++);
  }
}

template <Kind kind, typename... Params>
void thunk(void* entry, Frame& frame) {
  auto function = reinterpret_cast<typename Returned<kind>::Type(OCL_CALL*)(Params...)>(entry);
  // Braces fix the order of evaluation.
  std::tuple<Params...> args{take<Params>(frame)...};
  if constexpr (kind == Kind::None) {
    frame.status = std::apply(function, args);
  } else if constexpr (kind == Kind::Void) {
    std::apply(function, args);
  } else {
    frame.result = std::apply(function, args);
    if (!frame.result && frame.status == 0) frame.status = kAllocationFailure;
  }
}

template <Kind kind, typename... Params>
constexpr Function row(const char* name, size_t slot) {
  return {name, slot, kind, (std::is_same_v<Params, EventOut> || ...), &thunk<kind, Params...>};
}

}  // namespace

const std::array<Function, static_cast<size_t>(Fn::Count)> kFunctions = {
#define X(slot, name, kind, ...) row<Kind::kind, __VA_ARGS__>(#name, slot),
    OCL_FUNCTIONS(X)
#undef X
};

Status Driver::invoke(Fn fn, const uint64_t* args, void** event, void** result) const {
  static auto* const turns = new std::mutex;
  const Function& function = describe(fn);
  void* entry = table[function.slot];
  if (!entry) return kInvalidOperation;
  Frame frame{args, event};
  std::unique_lock lock(*turns, std::defer_lock);
  if (exclusive) lock.lock();
  function.thunk(entry, frame);
  if (result) *result = frame.result;
  return frame.status;
}

}  // namespace ocl
