// Host memory that handles own, and copies between it and JavaScript's arrays.
#include "binding/host.h"
#include "engine/copier.h"

namespace ocl {
namespace {

using Info = const Napi::CallbackInfo&;

// An array this long does not fit a core's share of the cache.
constexpr size_t kBypassCacheFrom = 16 << 20;

ObjectRef readyObject(Info info) {
  ObjectRef object = Session::of(info[0]).scope->find(integer(info[1]));
  return object && object->state == Object::State::Ready ? object : nullptr;
}

Napi::Value allocate(Info info) {
  void* memory = allocateHost(integer(info[2]));
  if (memory) Session::of(info[0]).scope->add(integer(info[1]))->become(Kind::Host, memory);
  return Napi::Boolean::New(info.Env(), memory != nullptr);
}

// A copy whose last argument gives the pitches of both sides.
Napi::Value copyRows(Info info) {
  ObjectRef object = readyObject(info);
  Bytes array = memoryOf(info[3]);
  size_t start = integer(info[4]), bytes = integer(info[5]);
  const auto* pitches = reinterpret_cast<const double*>(memoryOf(info[8]).data);
  auto rowsAt = [&](size_t at) {
    return Rows{size_t(pitches[0]), size_t(pitches[1]), size_t(pitches[at]), size_t(pitches[at + 1])};
  };
  Rows toRows = rowsAt(2), fromRows = rowsAt(4);
  if (!object || fromRows.at(start + bytes - 1) >= array.length) return Napi::Number::New(info.Env(), -1);
  char* from = array.data + fromRows.at(start);
  char* to = static_cast<char*>(object->pointer) + integer(info[2]);
  if (boolean(info[6])) std::swap(from, to), std::swap(fromRows, toRows);
  size_t done = copyRowsFor(Micros(integer(info[7])), to, toRows, from, fromRows, start, bytes,
                            array.length >= kBypassCacheFrom);
  return Napi::Number::New(info.Env(), static_cast<double>(done));
}

Napi::Value copy(Info info) {
  if (info.Length() > 8) return copyRows(info);
  ObjectRef object = readyObject(info);
  Bytes array = memoryOf(info[3]);
  size_t start = integer(info[4]), bytes = integer(info[5]);
  if (!object || start > array.length || bytes > array.length - start)
    return Napi::Number::New(info.Env(), -1);
  char* from = array.data + start;
  char* to = static_cast<char*>(object->pointer) + integer(info[2]);
  if (boolean(info[6])) std::swap(from, to);
  size_t done = copyFor(Micros(integer(info[7])), to, from, bytes, array.length >= kBypassCacheFrom);
  return Napi::Number::New(info.Env(), static_cast<double>(done));
}

Napi::Value populate(Info info) {
  Bytes array = memoryOf(info[0]);
  return Napi::Number::New(
      info.Env(), static_cast<double>(populateFor(Micros(integer(info[1])), array.data, array.length)));
}

Napi::Value view(Info info) {
  ObjectRef object = readyObject(info);
  if (!object) return info.Env().Undefined();
  // JavaScript can move the bytes to another ArrayBuffer, so only this finalizer knows when they are
  // unreachable.
  auto* keeper = new ObjectRef(object);
  auto finalize = [](napi_env, void*, void* hint) { delete static_cast<ObjectRef*>(hint); };
  napi_value buffer;
  napi_status status =
      napi_create_external_arraybuffer(info.Env(), static_cast<char*>(object->pointer) + integer(info[2]),
                                       integer(info[3]), finalize, keeper, &buffer);
  if (status == napi_ok) return Napi::Value(info.Env(), buffer);
  // After any other failure the runtime may have run the finalizer itself.
  if (status == napi_no_external_buffers_allowed) delete keeper;
  return info.Env().Undefined();
}

Napi::Value detach(Info info) {
  bool detached = false;
  napi_is_detached_arraybuffer(info.Env(), info[0], &detached);
  return Napi::Boolean::New(info.Env(), !detached && napi_detach_arraybuffer(info.Env(), info[0]) == napi_ok);
}

}  // namespace

void exportMemory(Exports& exports) {
  exports.add("allocate", allocate);
  exports.add("copy", copy);
  exports.add("populate", populate);
  exports.add("view", view);
  exports.add("detach", detach);
}

}  // namespace ocl
