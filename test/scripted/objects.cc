// Reference counts and queries for every kind of object; platforms, devices, contexts, queues and samplers.
#include "driver.h"

namespace scripted {
namespace {

bool isRoot(const Object& object) {
  return !object.parent || (object.type == Type::Device && !object.parent->parent);
}

void retain(Call& call, Type type) {
  Object& object = call.object(0, type);
  if (isRoot(object)) return;
  object.references++;
  tally(type, Tally::Retained);
}

void release(Call& call, Type type) {
  Object& object = call.object(0, type);
  if (isRoot(object)) return;
  if (type == Type::Queue) flush(object);
  tally(type, Tally::Released);
  if (--object.references > 0) return;
  tally(type, Tally::Live, -1);
  object.storage.reset();
  if (type == Type::Event) object.info.clear();
}

void query(Call& call, Type type, uint32_t countCode) {
  Object& object = call.object(0, type);
  if (object.refusals.count(call[1])) throw Failure{object.refusals[call[1]]};
  if (call[1] == countCode) return call.answer(2, pack(object.references));
  if (type == Type::Event && call[1] == CL_EVENT_COMMAND_EXECUTION_STATUS)
    return call.answer(2, pack(object.status));
  call.answer(1, object.info);
}

// Copies a list of key and value pairs, with the 0 that ends it.
std::vector<uint64_t> readProperties(const uint64_t* list) {
  std::vector<uint64_t> copy;
  for (; list && *list; list += 2) copy.insert(copy.end(), list, list + 2);
  if (list) copy.push_back(0);
  return copy;
}

uint64_t property(const uint64_t* list, uint64_t key) {
  for (; list && *list; list += 2) {
    if (*list == key) return list[1];
  }
  return 0;
}

void getDeviceIds(Call& call) {
  Object& platform = call.object(0, Type::Platform);
  if (platform.refusals.count(0)) throw Failure{platform.refusals[0]};
  std::vector<Object*> devices;
  for (Object* device : platform.devices) {
    if (call[1] == CL_DEVICE_TYPE_ALL || device->get<uint64_t>(CL_DEVICE_TYPE) & call[1])
      devices.push_back(device);
  }
  require(!devices.empty(), CL_DEVICE_NOT_FOUND);
  call.list(packAll(devices), sizeof(void*));
}

void createSubDevices(Call& call) {
  Object& parent = call.object(0, Type::Device);
  const uint64_t* how = call.pointer<uint64_t>(1);
  const uint32_t units = parent.get<uint32_t>(CL_DEVICE_MAX_COMPUTE_UNITS);
  std::vector<uint32_t> sizes;
  if (how[0] == CL_DEVICE_PARTITION_BY_COUNTS) {
    for (size_t at = 1; how[at]; at++) sizes.push_back(how[at]);
  } else {
    // Every affinity domain has two nodes.
    const uint32_t each = how[0] == CL_DEVICE_PARTITION_EQUALLY ? how[1] : units / 2;
    require(each > 0, CL_INVALID_VALUE);
    sizes.assign(units / each, each);
  }
  std::vector<Object*> parts(sizes.size());
  for (size_t at = 0; call[3] && at < sizes.size(); at++) {
    parts[at] = &create(Type::Device, &parent, parent.info);
    parts[at]->info[CL_DEVICE_MAX_COMPUTE_UNITS] = pack(sizes[at]);
    parts[at]->info[CL_DEVICE_PARENT_DEVICE] = pack(&parent);
  }
  call.list(packAll(parts), sizeof(void*));
}

void createContext(Call& call) {
  const auto devices = call.objects(1, Type::Device);
  require(!devices.empty(), CL_INVALID_VALUE);
  Object& context = create(Type::Context, devices[0],
                           {{CL_CONTEXT_DEVICES, packAll(devices)},
                            {CL_CONTEXT_NUM_DEVICES, pack(uint32_t(devices.size()))},
                            {CL_CONTEXT_PROPERTIES, packAll(readProperties(call.pointer<uint64_t>(0)))}});
  context.devices = devices;
  context.sharesWithGl = property(call.pointer<uint64_t>(0), CL_GL_CONTEXT_KHR) != 0;
  call.result = &context;
}

void getGlContextInfo(Call& call) {
  const auto* properties = call.pointer<uint64_t>(0);
  require(property(properties, CL_GL_CONTEXT_KHR), CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
  std::vector<Object*> devices;
  void* platform = reinterpret_cast<void*>(property(properties, CL_CONTEXT_PLATFORM));
  for (Object* device : call.check(platform, Type::Platform).devices) {
    if (device->info[CL_DEVICE_EXTENSIONS].find("cl_khr_gl_sharing") != Bytes::npos)
      devices.push_back(device);
  }
  if (call[1] == CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR && !devices.empty()) devices.resize(1);
  call.answer(2, packAll(devices));
}

void createQueue(Call& call, uint64_t properties) {
  Object& context = call.object(0, Type::Context);
  call.result = &create(Type::Queue, &context,
                        {{CL_QUEUE_CONTEXT, pack(&context)},
                         {CL_QUEUE_DEVICE, pack(&call.object(1, Type::Device))},
                         {CL_QUEUE_PROPERTIES, pack(properties)}});
}

void readTimers(Call& call) {
  call.object(0, Type::Device);
  const uint64_t now = std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
  for (size_t at = 1; at < call.words.size(); at++) *call.pointer<uint64_t>(at) = now;
}

}  // namespace

Object& create(Type type, Object* parent, Info info) {
  auto* object = new Object;
  object->dispatch = dispatchTable();
  object->type = type;
  object->parent = parent;
  object->info = std::move(info);
  state().objects.insert(object);
  if (!isRoot(*object)) {
    tally(type, Tally::Created);
    tally(type, Tally::Live);
  }
  return *object;
}

Object& Call::check(void* pointer, Type type) const {
  static const Status kInvalid[] = {CL_INVALID_PLATFORM,      CL_INVALID_DEVICE,     CL_INVALID_CONTEXT,
                                    CL_INVALID_COMMAND_QUEUE, CL_INVALID_MEM_OBJECT, CL_INVALID_SAMPLER,
                                    CL_INVALID_PROGRAM,       CL_INVALID_KERNEL,     CL_INVALID_EVENT};
  const Status status = kInvalid[static_cast<size_t>(type)];
  auto* object = static_cast<Object*>(pointer);
  if (!state().objects.count(object) || object->type != type)
    misuse("given the wrong kind of object", status);
  if (object->references == 0) misuse("given an object that has been released", status);
  return *object;
}

std::vector<Object*> Call::objects(size_t countAt, Type type) const {
  std::vector<Object*> all;
  for (size_t at = 0; at < words[countAt]; at++) all.push_back(&check(pointer<void*>(countAt + 1)[at], type));
  return all;
}

void addObjectHandlers(Handlers& on) {
  const struct {
    std::string name;
    Type type;
    uint32_t countCode;
  } kinds[] = {{"Device", Type::Device, CL_DEVICE_REFERENCE_COUNT},
               {"Context", Type::Context, CL_CONTEXT_REFERENCE_COUNT},
               {"CommandQueue", Type::Queue, CL_QUEUE_REFERENCE_COUNT},
               {"MemObject", Type::Memory, CL_MEM_REFERENCE_COUNT},
               {"Sampler", Type::Sampler, CL_SAMPLER_REFERENCE_COUNT},
               {"Program", Type::Program, CL_PROGRAM_REFERENCE_COUNT},
               {"Kernel", Type::Kernel, CL_KERNEL_REFERENCE_COUNT},
               {"Event", Type::Event, CL_EVENT_REFERENCE_COUNT}};
  for (const auto& kind : kinds) {
    on["clRetain" + kind.name] = [kind](Call& call) { retain(call, kind.type); };
    on["clRelease" + kind.name] = [kind](Call& call) { release(call, kind.type); };
    on["clGet" + kind.name + "Info"] = [kind](Call& call) { query(call, kind.type, kind.countCode); };
  }
  on["clGetImageInfo"] = on["clGetPipeInfo"] = on["clGetGLTextureInfo"] = on["clGetMemObjectInfo"];
  on["clGetPlatformInfo"] = [](Call& call) { query(call, Type::Platform, 0); };
  on["clGetPlatformIDs"] = [](Call& call) {
    require(!state().platforms.empty(), CL_PLATFORM_NOT_FOUND_KHR);
    call.list(packAll(state().platforms), sizeof(void*));
  };
  on["clGetDeviceIDs"] = getDeviceIds;
  on["clCreateSubDevices"] = createSubDevices;
  on["clGetDeviceAndHostTimer"] = on["clGetHostTimer"] = readTimers;
  on["clCreateContext"] = createContext;
  on["clGetGLContextInfoKHR"] = getGlContextInfo;
  on["clCreateCommandQueue"] = [](Call& call) { createQueue(call, call[2]); };
  on["clCreateCommandQueueWithProperties"] = [](Call& call) {
    createQueue(call, property(call.pointer<uint64_t>(2), CL_QUEUE_PROPERTIES));
  };
  on["clSetDefaultDeviceCommandQueue"] = [](Call& call) { call.object(2, Type::Queue); };
  on["clCreateSampler"] = [](Call& call) {
    call.result = &create(Type::Sampler, &call.object(0, Type::Context),
                          {{CL_SAMPLER_CONTEXT, pack(call[0])},
                           {CL_SAMPLER_NORMALIZED_COORDS, pack(uint32_t(call[1]))},
                           {CL_SAMPLER_ADDRESSING_MODE, pack(uint32_t(call[2]))},
                           {CL_SAMPLER_FILTER_MODE, pack(uint32_t(call[3]))}});
  };
}

}  // namespace scripted
