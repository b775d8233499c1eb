// Weak references that a collection clears at once. A `WeakRef` keeps its target until the current turn ends.
#include "binding/host.h"

namespace ocl {
namespace {

using Info = const Napi::CallbackInfo&;

void watch(Info info) {
  napi_ref reference;
  if (napi_create_reference(info.Env(), info[1], 0, &reference) != napi_ok) return;
  Host::of(info).watched.emplace(integer(info[0]), reference);
}

void unwatch(Info info) {
  if (auto entry = Host::of(info).watched.extract(integer(info[0])))
    napi_delete_reference(info.Env(), entry.mapped());
}

Napi::Value sweep(Info info) {
  auto collected = Napi::Array::New(info.Env());
  uint32_t count = 0;
  for (const auto& [id, reference] : Host::of(info).watched) {
    Napi::HandleScope scope(info.Env());
    napi_value object = nullptr;
    napi_get_reference_value(info.Env(), reference, &object);
    if (!object) collected.Set(count++, static_cast<double>(id));
  }
  return collected;
}

void adjustExternalMemory(Info info) {
  int64_t total;
  napi_adjust_external_memory(info.Env(), info[0].As<Napi::Number>().Int64Value(), &total);
}

}  // namespace

void exportWatch(Exports& exports) {
  exports.add("watch", watch);
  exports.add("unwatch", unwatch);
  exports.add("sweep", sweep);
  exports.add("adjustExternalMemory", adjustExternalMemory);
}

}  // namespace ocl
