#include "binding/host.h"

#include <algorithm>

#include "driver/signal_guard.h"

namespace ocl {
namespace {

struct Message {
  double id;
  Host::Result result;
};

}  // namespace

Host& Host::create(Napi::Env env, Napi::Function listener) {
  auto host = std::make_shared<Host>();
  napi_create_reference(env, listener, 0, &host->listener_);

  auto deliver = [](napi_env raw, napi_value, void* context, void* data) {
    std::unique_ptr<Message> message(static_cast<Message*>(data));
    napi_value function = nullptr;
    if (raw) napi_get_reference_value(raw, static_cast<Host*>(context)->listener_, &function);
    if (!function) return;
    Napi::Env current(raw);
    napi_value args[] = {Napi::Number::New(current, message->id),
                         message->result ? message->result(current) : current.Undefined()};
    napi_call_function(raw, current.Undefined(), function, 2, args, nullptr);
  };
  // Node frees the channel at teardown, whoever is using it. This finalizer comes just before that.
  auto finalize = [](napi_env raw, void* data, void*) {
    std::unique_ptr<std::shared_ptr<Host>> owner(static_cast<std::shared_ptr<Host>*>(data));
    Host& ended = **owner;
    ended.end();
    napi_delete_reference(raw, ended.listener_);
    for (auto& [id, reference] : ended.watched) napi_delete_reference(raw, reference);
    ended.watched.clear();
  };
  napi_create_threadsafe_function(env, nullptr, nullptr, Napi::String::New(env, "opencl-ts"), 0, 1,
                                  new std::shared_ptr<Host>(host), finalize, host.get(), deliver,
                                  &host->channel_);
  napi_unref_threadsafe_function(env, host->channel_);
  // Hooks run newest first, so this one comes before Node starts to close the channel.
  env.AddCleanupHook([host] { host->end(); });
  return *host;
}

void Host::end() {
  {
    std::lock_guard lock(mutex_);
    if (!channel_) return;
    channel_ = nullptr;
  }
  for (auto& weak : engines_) {
    if (auto engine = weak.lock()) engine->mailbox.close();
  }
  guardExit();
}

void Host::prepareExit() {
  // A sleeping engine may have work in flight that only it can see to the end.
  for (auto& weak : engines_) {
    if (auto engine = weak.lock()) engine->mailbox.waker.wake();
  }
  guardExit();
}

void Host::post(double id, Result result) {
  auto* message = new Message{id, std::move(result)};
  std::lock_guard lock(mutex_);
  if (!channel_ || napi_call_threadsafe_function(channel_, message, napi_tsfn_nonblocking) != napi_ok) {
    delete message;
  }
}

void Host::startJob(Napi::Env env, double id, std::function<Result()> work) {
  bool started = spawn([self = shared_from_this(), id, work = std::move(work)]() mutable {
    DriverUse use;
    if (!DriverUse::allowed()) return;
    Result result;
    {
      SignalGuard guard;
      result = work();
    }
    work = nullptr;
    self->post(id, std::move(result));
  });
  if (!started) throwNoThread(env);
}

void Host::keepAlive(Napi::Env env, bool on) {
  if (!channel_) return;
  (on ? napi_ref_threadsafe_function : napi_unref_threadsafe_function)(env, channel_);
  (on ? napi_reference_ref : napi_reference_unref)(env, listener_, nullptr);
}

void Host::adopt(const std::shared_ptr<Engine>& engine) {
  auto gone = [](const std::weak_ptr<Engine>& weak) { return weak.expired(); };
  engines_.erase(std::remove_if(engines_.begin(), engines_.end(), gone), engines_.end());
  engines_.push_back(engine);
}

Bytes memoryOf(const Napi::Value& array) {
  Bytes bytes;
  napi_get_typedarray_info(array.Env(), array, nullptr, &bytes.length, reinterpret_cast<void**>(&bytes.data),
                           nullptr, nullptr);
  return bytes;
}

void throwNoThread(Napi::Env env) {
  Napi::Error::New(env,
                   "opencl-ts could not start a thread: the process is at its limit of threads or memory")
      .ThrowAsJavaScriptException();
}

}  // namespace ocl
