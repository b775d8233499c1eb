// The addon's entry point. lib/runtime/addon.ts documents every function.
#include "binding/host.h"

namespace ocl {
namespace {

Napi::Value open(const Napi::CallbackInfo& info) {
  Exports exports{Napi::Object::New(info.Env()), Host::create(info.Env(), info[0].As<Napi::Function>())};
  exports.add("keepAlive",
              [](const Napi::CallbackInfo& call) { Host::of(call).keepAlive(call.Env(), boolean(call[0])); });
  exports.add("guardExit", [](const Napi::CallbackInfo& call) { Host::of(call).prepareExit(); });
  exportCalls(exports);
  exportEngines(exports);
  exportMemory(exports);
  exportWatch(exports);
  return exports.object;
}

}  // namespace
}  // namespace ocl

static Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  ocl::pinAddon();
  exports.Set("open", Napi::Function::New(env, ocl::open, "open"));
  return exports;
}

NODE_API_MODULE(opencl, initialize)
