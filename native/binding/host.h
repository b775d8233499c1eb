// What the binding keeps for one copy of the library. A worker has its own, and so has each Jest test file.
#pragma once

#define NAPI_VERSION 8
#define NAPI_DISABLE_CPP_EXCEPTIONS
// A terminated worker refuses exceptions, which must not abort the process.
#define NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS
#include <napi.h>

#include "engine/engine.h"

namespace ocl {

class Host : public std::enable_shared_from_this<Host> {
 public:
  // Makes a job's result, on the JavaScript thread.
  using Result = std::function<Napi::Value(Napi::Env)>;

  // The host lives until its environment ends.
  static Host& create(Napi::Env env, Napi::Function listener);
  static Host& of(const Napi::CallbackInfo& info) { return *static_cast<Host*>(info.Data()); }

  // Calls the listener from any thread. After the environment has ended, it does nothing.
  void post(double id, Result result = nullptr);
  // Runs `work` on a thread of its own, under the signal guard, and posts what it returns.
  void startJob(Napi::Env env, double id, std::function<Result()> work);
  void keepAlive(Napi::Env env, bool on);
  // Has the engine stop when the environment ends.
  void adopt(const std::shared_ptr<Engine>& engine);

  void prepareExit();

  std::unordered_map<uint64_t, napi_ref> watched;

 private:
  void end();

  std::mutex mutex_;
  napi_threadsafe_function channel_ = nullptr;
  // Weak while nothing is pending, so that a finished Jest realm can be collected.
  napi_ref listener_ = nullptr;
  std::vector<std::weak_ptr<Engine>> engines_;
};

// What JavaScript holds as a `Scope`.
struct Session {
  std::shared_ptr<Scope> scope;
  std::shared_ptr<Engine> engine;
  napi_ref ring = nullptr;

  static Session& of(const Napi::Value& value) { return *value.As<Napi::External<Session>>().Data(); }
};

struct Bytes {
  char* data = nullptr;
  size_t length = 0;
};

// A typed array's memory and its length in elements, as of now. That is 0 for one that has been detached.
Bytes memoryOf(const Napi::Value& array);

inline uint64_t integer(const Napi::Value& value) { return value.As<Napi::Number>().Int64Value(); }
inline bool boolean(const Napi::Value& value) { return value.As<Napi::Boolean>().Value(); }

void throwNoThread(Napi::Env env);

// Adds flat functions to the object that JavaScript sees as the addon.
struct Exports {
  Napi::Object object;
  Host& host;

  template <typename Callback>
  void add(const char* name, Callback callback) {
    object.Set(name, Napi::Function::New(object.Env(), callback, name, &host));
  }
};

void exportCalls(Exports& exports);
void exportEngines(Exports& exports);
void exportMemory(Exports& exports);
void exportWatch(Exports& exports);

}  // namespace ocl
