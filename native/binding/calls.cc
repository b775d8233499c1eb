// Libraries, scopes, and driver calls outside any queue.
#include <cstring>

#include "binding/host.h"

namespace ocl {
namespace {

using Info = const Napi::CallbackInfo&;

void load(Info info) {
  auto work = [path = info[1].As<Napi::String>().Utf8Value(), asVendor = boolean(info[2])]() -> Host::Result {
    return [loaded = loadLibrary(path, asVendor)](Napi::Env env) -> Napi::Value {
      if (!loaded.error.empty()) return Napi::String::New(env, loaded.error);
      auto platforms = Napi::Array::New(env);
      for (uint64_t platform : loaded.platforms)
        platforms.Set(platforms.Length(), Napi::BigInt::New(env, platform));
      auto result = Napi::Object::New(env);
      result.Set("index", static_cast<double>(loaded.index));
      result.Set("platforms", platforms);
      return result;
    };
  };
  Host::of(info).startJob(info.Env(), integer(info[0]), work);
}

Napi::Value openScope(Info info) {
  auto* session = new Session;
  session->scope = std::make_shared<Scope>(Driver{libraryAt(integer(info[0])), boolean(info[1])});
  return Napi::External<Session>::New(info.Env(), session, [](Napi::Env env, Session* ended) {
    if (ended->engine) ended->engine->mailbox.close();
    if (ended->ring) napi_delete_reference(env, ended->ring);
    delete ended;
  });
}

Status runOnce(Scope& scope, Command& command) {
  Status status = command.run(false);
  if (status != 0 && Fn{command.header.function} != Fn::clLinkProgram) {
    scope.drop(static_cast<uint64_t>(command.header.result));
  }
  return status;
}

Napi::Value call(Info info) {
  char* record = memoryOf(info[1]).data;
  Scope& scope = *Session::of(info[0]).scope;
  CommandPtr command = Command::decode(scope, record);
  Status status = runOnce(scope, *command);
  const auto& body = command->body();
  std::memcpy(record + (command->header.length - body.size()) * 8, body.data(), body.size() * 8);
  return Napi::Number::New(info.Env(), status);
}

void callLater(Info info) {
  std::shared_ptr<Scope> scope = Session::of(info[1]).scope;
  std::shared_ptr<Command> command = Command::decode(*scope, memoryOf(info[2]).data);
  auto work = [scope, command = std::move(command)]() -> Host::Result {
    Status status = runOnce(*scope, *command);
    return [status, body = command->body()](Napi::Env env) -> Napi::Value {
      auto result = Napi::Array::New(env, 2);
      result.Set(0u, status);
      result.Set(1u, Napi::Buffer<uint64_t>::Copy(env, body.data(), body.size()));
      return result;
    };
  };
  Host::of(info).startJob(info.Env(), integer(info[0]), std::move(work));
}

void adopt(Info info) {
  bool lossless;
  auto* pointer = reinterpret_cast<void*>(info[3].As<Napi::BigInt>().Uint64Value(&lossless));
  Session::of(info[0]).scope->add(integer(info[1]))->become(kFunctions[integer(info[2])].returns, pointer);
}

Napi::Value pointer(Info info) {
  ObjectRef object = Session::of(info[0]).scope->find(integer(info[1]));
  bool ready = object && object->state == Object::State::Ready;
  return Napi::BigInt::New(info.Env(), ready ? Driver::toWord(object->pointer) : uint64_t{0});
}

}  // namespace

void exportCalls(Exports& exports) {
  auto names = Napi::Array::New(exports.object.Env());
  for (const Function& function : kFunctions) names.Set(names.Length(), function.name);
  exports.object.Set("functions", names);
  exports.add("load", load);
  exports.add("openScope", openScope);
  exports.add("call", call);
  exports.add("callLater", callLater);
  exports.add("adopt", adopt);
  exports.add("pointer", pointer);
}

}  // namespace ocl
