// The dispatch table, and what every call goes through: the script's rules, the handler and the log.
#include <array>
#include <thread>
#include <type_traits>

#include "driver.h"

namespace scripted {

State& state() {
  static State* const instance = [] {
    auto* fresh = new State;
    for (auto add :
         {addObjectHandlers, addEventHandlers, addMemoryHandlers, addImageHandlers, addProgramHandlers}) {
      add(fresh->handlers);
    }
#define X(slot, name, ...) \
  if (!fresh->handlers.count(#name)) record("! " #name ": has no handler");
    OCL_FUNCTIONS(X)
#undef X
    return fresh;
  }();
  return *instance;
}

void Call::answer(size_t sizeAt, const Bytes& value) const {
  if (char* out = pointer(sizeAt + 1)) {
    require(words[sizeAt] >= value.size(), CL_INVALID_VALUE);
    value.copy(out, value.size());
  }
  if (auto* size = pointer<size_t>(sizeAt + 2)) *size = value.size();
}

void Call::answer(size_t queryAt, const Info& info) const {
  auto found = info.find(words[queryAt]);
  require(found != info.end(), CL_INVALID_VALUE);
  answer(queryAt + 1, found->second);
}

void Call::list(const Bytes& entries, size_t entrySize) const {
  const size_t at = words.size() - 3;
  if (char* out = pointer(at + 1)) entries.copy(out, words[at] * entrySize);
  if (auto* count = pointer<uint32_t>(at + 2)) *count = entries.size() / entrySize;
}

void Call::misuse(const std::string& what, Status status) const {
  record("! " + std::string(name) + ": " + what);
  throw Failure{status};
}

namespace {

using namespace ocl::abi;

void applyRules(Call& call) {
  for (Rule& rule : state().rules) {
    if (rule.function != "*" && rule.function != call.name) continue;
    if (rule.skip-- <= 0 && rule.times-- > 0) call.effects[rule.effect] = rule.value;
  }
}

Status run(Call& call) {
  Lock lock(state().mutex);
  call.lock = &lock;
  readScript();
  applyRules(call);
  if (call.effects.count("block")) {
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::milliseconds(call.effects["block"]));
    lock.lock();
  }
  Status status = call.effects.count("fail") ? call.effects["fail"] : 0;
  // A caller can do nothing about a release that fails, so it still takes effect and leaks stay meaningful.
  const bool frees = !std::strncmp(call.name, "clRelease", 9) || !std::strcmp(call.name, "clSVMFree");
  try {
    if (status == 0 || frees) state().handlers.at(call.name)(call);
  } catch (const Failure& failure) {
    status = failure.status;
    call.result = nullptr;
  }
  if (state().logging) {
    std::string line = call.name + (' ' + std::to_string(status));
    for (uint64_t word : call.words) line += ' ' + std::to_string(word);
    record(line);
  }
  return status;
}

template <size_t slot>
constexpr const char* kName = nullptr;
#define X(slot, name, ...) \
  template <>              \
  constexpr const char* kName<slot> = #name;
OCL_FUNCTIONS(X)
#undef X

template <typename T>
void take(Call& call, Status*& error, T value) {
  if constexpr (std::is_same_v<T, WaitCount>) call.waitAt = call.words.size();
  if constexpr (std::is_same_v<T, ErrorOut>) {
    error = value;
  } else if constexpr (std::is_pointer_v<T>) {
    call.words.push_back(reinterpret_cast<uint64_t>(value));
  } else {
    call.words.push_back(static_cast<uint64_t>(value));
  }
}

template <size_t slot, ocl::Kind kind, typename... Parameters>
typename ocl::Returned<kind>::Type OCL_CALL entry(Parameters... parameters) {
  Call call;
  call.name = kName<slot>;
  Status* error = nullptr;
  (take(call, error, parameters), ...);
  const Status status = run(call);
  if (error) *error = status;
  if constexpr (kind == ocl::Kind::None) {
    return status;
  } else if constexpr (kind != ocl::Kind::Void) {
    return call.result;
  }
}

}  // namespace

void* const* dispatchTable() {
  static const auto table = [] {
    std::array<void*, 192> slots{};
#define X(slot, name, kind, ...) \
  slots[slot] = reinterpret_cast<void*>(&entry<slot, ocl::Kind::kind, __VA_ARGS__>);
    OCL_FUNCTIONS(X)
#undef X
    return slots;
  }();
  return table.data();
}

}  // namespace scripted

extern "C" __attribute__((visibility("default"))) void* clGetExtensionFunctionAddress(const char* name) {
  if (!std::strcmp(name, "clIcdGetPlatformIDsKHR")) return scripted::dispatchTable()[0];
  if (!std::strcmp(name, "clGetPlatformInfo")) return scripted::dispatchTable()[1];
  return nullptr;
}
