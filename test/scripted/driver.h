// An OpenCL driver that does what a script tells it to. index.ts writes the scripts and describes their
// effects.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_set>
#include <vector>

#include "constants.h"
#include "driver/functions.h"

namespace scripted {

using ocl::Status;
using Bytes = std::string;
using Clock = std::chrono::steady_clock;
using Lock = std::unique_lock<std::mutex>;

// In the order of KINDS in index.ts.
enum class Type {
  Platform,
  Device,
  Context,
  Queue,
  Memory,
  Sampler,
  Program,
  Kernel,
  Event,
  Mapping,
  Svm,
  End
};

template <typename T>
Bytes pack(const T& value) {
  return Bytes(reinterpret_cast<const char*>(&value), sizeof value);
}
template <typename T>
Bytes packAll(const std::vector<T>& values) {
  return values.empty() ? Bytes()
                        : Bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}
inline Bytes text(const std::string& value) { return value + '\0'; }

using Info = std::map<uint32_t, Bytes>;

struct KernelScript {
  std::string name;
  std::vector<Info> arguments;
};

// One layout serves every kind of object. A released object stays allocated, so that a late use is reported.
struct Object {
  void* const* dispatch;  // First, as cl_khr_icd requires.
  Type type;
  uint32_t references = 1;
  Object* parent = nullptr;
  Info info;
  std::map<uint32_t, Status> refusals;
  std::vector<Object*> devices;

  // Memory. Commands share `storage`, so that it outlives a release as it does in a real driver.
  std::shared_ptr<char> storage;
  size_t size = 0, pixel = 1, rowPitch = 0, slicePitch = 0;
  std::vector<char*> mappings;
  bool acquired = false;

  // Contexts.
  bool sharesWithGl = false;

  // Programs and kernels.
  std::string source;
  std::vector<const KernelScript*> kernels;
  std::vector<bool> argumentSet;
  std::vector<Object*> memoryArguments;

  // Events, and the build of a program.
  Status status = CL_QUEUED;

  template <typename T>
  T get(uint32_t code) const {
    T value{};
    auto found = info.find(code);
    if (found != info.end()) found->second.copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }
};

// What the rules of the script ask of one call: effect name to value.
using Effects = std::map<std::string, int64_t>;

struct Rule {
  std::string function;
  int64_t skip, times;
  std::string effect;
  int64_t value;
};

// Thrown to end a call with an error status.
struct Failure {
  Status status;
};
inline void require(bool condition, Status status) {
  if (!condition) throw Failure{status};
}

struct Call {
  const char* name;
  std::vector<uint64_t> words;
  // Where the wait count is, followed by the wait list and the event; 0 if this is no command.
  size_t waitAt = 0;
  Effects effects;
  Lock* lock = nullptr;
  void* result = nullptr;

  uint64_t operator[](size_t index) const { return words[index]; }
  template <typename T = char>
  T* pointer(size_t index) const {
    return reinterpret_cast<T*>(words[index]);
  }
  Object& check(void* pointer, Type type) const;
  Object& object(size_t index, Type type) const { return check(pointer(index), type); }
  std::vector<Object*> objects(size_t countAt, Type type) const;
  // These two take the index of the size parameter, or of the query before it, of a clGet…Info function.
  void answer(size_t sizeAt, const Bytes& value) const;
  void answer(size_t queryAt, const Info& info) const;
  // Writes a list to the last three parameters: capacity, entries and count.
  void list(const Bytes& entries, size_t entrySize) const;
  [[noreturn]] void misuse(const std::string& what, Status status) const;
};

using Handlers = std::map<std::string, std::function<void(Call&)>>;

struct State {
  std::mutex mutex;
  std::condition_variable changed;
  Handlers handlers;
  std::unordered_set<void*> objects;
  std::vector<Object*> platforms;
  std::deque<KernelScript> kernels;
  std::map<uint32_t, Info> glObjects;
  std::vector<Rule> rules;
  std::string buildLog;
  // Goes up at each `resume` line, which lets go of the commands held before it.
  int resumes = 0;
  bool logging = true;
  size_t allocated = 0;
};
State& state();

// objects.cc
Object& create(Type type, Object* parent, Info info = {});
void addObjectHandlers(Handlers&);

// script.cc
enum class Tally { Created, Retained, Released, Live, End };
void readScript();
void tally(Type type, Tally what, int change = 1);
void record(const std::string& line);

// entry.cc
void* const* dispatchTable();

// events.cc: `action` runs when the command completes, which is never before its queue is flushed.
void enqueue(Call& call, bool blocking = false, std::function<void()> action = {});
void flush(Object& queue);
void addEventHandlers(Handlers&);

// memory.cc
struct Box {
  char* start;
  size_t rowPitch, slicePitch;
};
Object& allocate(Object& context, uint64_t flags, size_t size, const char* host);
// The memory object at `index`, which must be acquired if it is OpenGL's.
Object& usable(const Call& call, size_t index);
void checkBox(const Object& memory, const Box& box, size_t width, const size_t* region);
void enqueueCopy(Call& call, bool blocking, Box to, Box from, size_t width, const size_t* region);
void enqueueMap(Call& call, Object& memory, char* start);
void addMemoryHandlers(Handlers&);

void addImageHandlers(Handlers&);
void addProgramHandlers(Handlers&);

}  // namespace scripted
