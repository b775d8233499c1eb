// Calls any row of OCL_FUNCTIONS, given its arguments as 64-bit words.
#pragma once

#include <array>
#include <type_traits>

#include "driver/functions.h"
#include "driver/library.h"

namespace ocl {

constexpr Status kAllocationFailure = -4;
constexpr Status kInvalidOperation = -59;
constexpr size_t kSlots = 149;

enum class Fn : uint32_t {
#define X(slot, name, ...) name,
  OCL_FUNCTIONS(X)
#undef X
      Count
};

struct Frame {
  const uint64_t* next;
  void** event;
  void* result = nullptr;
  Status status = 0;
};

struct Function {
  const char* name;
  size_t slot;
  Kind returns;
  bool enqueues;
  void (*thunk)(void* entry, Frame&);
};

extern const std::array<Function, static_cast<size_t>(Fn::Count)> kFunctions;

inline const Function& describe(Fn fn) { return kFunctions[static_cast<size_t>(fn)]; }

struct Driver {
  FunctionTable table;
  // The driver is not thread-safe, so calls into it take turns.
  bool exclusive;

  Status invoke(Fn fn, const uint64_t* args, void** event = nullptr, void** result = nullptr) const;

  template <typename... Args>
  Status call(Fn fn, Args... args) const {
    const uint64_t words[] = {toWord(args)...};
    return invoke(fn, words);
  }

  template <typename T>
  static uint64_t toWord(T value) {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<uint64_t>(value);
    } else {
      return static_cast<uint64_t>(value);
    }
  }
};

}  // namespace ocl
