// Images, and memory that is shared with OpenGL. The formats are those whose pixels need no conversion.
#include <algorithm>
#include <cmath>

#include "driver.h"

namespace scripted {
namespace {

struct Format {
  uint32_t order, type;
};

struct Description {
  uint32_t type;
  size_t width, height, depth, layers, rowPitch, slicePitch;
  uint32_t mipLevels = 0, samples = 0;
  Object* buffer = nullptr;
};

const std::map<uint32_t, size_t> kChannels = {{CL_R, 1}, {CL_RG, 2}, {CL_RGBA, 4}};
const std::map<uint32_t, size_t> kChannelBytes = {
    {CL_UNORM_INT8, 1}, {CL_UNSIGNED_INT8, 1}, {CL_SIGNED_INT32, 4}, {CL_UNSIGNED_INT32, 4}, {CL_FLOAT, 4}};

Object& makeImage(Object& context, uint64_t flags, Format format, const Description& shape,
                  const char* host) {
  require(kChannels.count(format.order) && kChannelBytes.count(format.type), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  const size_t pixel = kChannels.at(format.order) * kChannelBytes.at(format.type);
  const bool flat = shape.type == CL_MEM_OBJECT_IMAGE1D || shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  const size_t rows = flat ? 1 : shape.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? shape.layers : shape.height;
  const size_t slices = shape.type == CL_MEM_OBJECT_IMAGE3D         ? shape.depth
                        : shape.type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? shape.layers
                                                                    : 1;
  const size_t rowPitch = std::max(shape.rowPitch, shape.width * pixel);
  const size_t slicePitch = std::max(shape.slicePitch, rowPitch * rows);
  Object& image = allocate(context, flags, slicePitch * slices, host);
  if (shape.buffer) image.storage = shape.buffer->storage;
  image.info[CL_MEM_TYPE] = pack(shape.type);
  image.info.insert({{CL_IMAGE_FORMAT, pack(format)},
                     {CL_IMAGE_ELEMENT_SIZE, pack(image.pixel = pixel)},
                     {CL_IMAGE_ROW_PITCH, pack(image.rowPitch = rowPitch)},
                     {CL_IMAGE_SLICE_PITCH, pack(image.slicePitch = slicePitch)},
                     {CL_IMAGE_WIDTH, pack(shape.width)},
                     {CL_IMAGE_HEIGHT, pack(shape.height)},
                     {CL_IMAGE_DEPTH, pack(shape.depth)},
                     {CL_IMAGE_ARRAY_SIZE, pack(shape.layers)}});
  return image;
}

// The part of the image at `index` that a command names, from the indexes of its origin and region.
struct Pixels {
  Box box;
  size_t width;
  const size_t* region;

  Pixels(const Call& call, size_t index, size_t originAt, size_t regionAt)
      : region(call.pointer<size_t>(regionAt)) {
    const Object& image = usable(call, index);
    const size_t* at = call.pointer<size_t>(originAt);
    width = region[0] * image.pixel;
    box = {image.storage.get() + at[0] * image.pixel + at[1] * image.rowPitch + at[2] * image.slicePitch,
           image.rowPitch, image.slicePitch};
    checkBox(image, box, width, region);
  }

  Box onHost(char* start, size_t rowPitch = 0, size_t slicePitch = 0) const {
    rowPitch = std::max(rowPitch, width);
    return {start, rowPitch, std::max(slicePitch, rowPitch * region[1])};
  }

  Box inBuffer(const Object& buffer, size_t offset) const {
    const Box packed = onHost(buffer.storage.get() + offset);
    checkBox(buffer, packed, width, region);
    return packed;
  }

  void read(Call& call, bool blocking, Box to) const { enqueueCopy(call, blocking, to, box, width, region); }
  void write(Call& call, bool blocking, Box from) const {
    enqueueCopy(call, blocking, box, from, width, region);
  }
};

void fillImage(Call& call) {
  const Pixels pixels(call, 1, 3, 4);
  const Object& image = usable(call, 1);
  const Format format = image.get<Format>(CL_IMAGE_FORMAT);
  Bytes pixel;
  for (size_t channel = 0; channel < kChannels.at(format.order); channel++) {
    if (format.type == CL_UNORM_INT8) {
      pixel += static_cast<char>(std::lrint(std::clamp(call.pointer<float>(2)[channel], 0.f, 1.f) * 255));
    } else {
      pixel.append(call.pointer(2) + channel * 4, kChannelBytes.at(format.type));
    }
  }
  enqueue(call, false,
          [pixels, pixel, kept = image.storage, rows = pixels.region[1], slices = pixels.region[2]] {
            for (size_t row = 0; row < rows * slices; row++) {
              char* start =
                  pixels.box.start + row / rows * pixels.box.slicePitch + row % rows * pixels.box.rowPitch;
              for (size_t x = 0; x < pixels.width; x += pixel.size()) pixel.copy(start + x, pixel.size());
            }
          });
}

// No query has these codes, so they keep what clGetGLObjectInfo answers.
constexpr uint32_t kGlType = 1, kGlName = 2;

void createFromGl(Call& call, uint32_t type, uint32_t name) {
  Object& context = call.object(0, Type::Context);
  require(context.sharesWithGl, CL_INVALID_CONTEXT);
  require(state().glObjects.count(name), CL_INVALID_GL_OBJECT);
  Object script;
  script.info = state().glObjects[name];
  require(script.get<uint32_t>(kGlType) == type, CL_INVALID_GL_OBJECT);
  const Description shape = {CL_MEM_OBJECT_IMAGE2D,
                             script.get<size_t>(CL_IMAGE_WIDTH),
                             script.get<size_t>(CL_IMAGE_HEIGHT),
                             0,
                             0,
                             0,
                             0};
  Object& memory = type == CL_GL_OBJECT_BUFFER
                       ? allocate(context, call[1], script.get<size_t>(CL_MEM_SIZE), nullptr)
                       : makeImage(context, call[1], {CL_RGBA, CL_UNORM_INT8}, shape, nullptr);
  memory.info.insert({{kGlType, pack(type)}, {kGlName, pack(name)}});
  if (type == CL_GL_OBJECT_TEXTURE2D) {
    memory.info.insert(
        {{CL_GL_TEXTURE_TARGET, pack<uint32_t>(call[2])}, {CL_GL_MIPMAP_LEVEL, pack<uint32_t>(call[3])}});
  }
  memory.acquired = false;
  call.result = &memory;
}

void setAcquired(Call& call, bool acquired) {
  const auto objects = call.objects(1, Type::Memory);
  for (Object* memory : objects) {
    require(memory->info.count(kGlName), CL_INVALID_GL_OBJECT);
    if (memory->acquired == acquired)
      call.misuse(acquired ? "acquired twice" : "not acquired", CL_INVALID_OPERATION);
  }
  enqueue(call);
  for (Object* memory : objects) memory->acquired = acquired;
}

void addGlHandlers(Handlers& on) {
  on["clCreateFromGLBuffer"] = [](Call& call) { createFromGl(call, CL_GL_OBJECT_BUFFER, call[2]); };
  on["clCreateFromGLRenderbuffer"] = [](Call& call) {
    createFromGl(call, CL_GL_OBJECT_RENDERBUFFER, call[2]);
  };
  on["clCreateFromGLTexture"] = [](Call& call) { createFromGl(call, CL_GL_OBJECT_TEXTURE2D, call[4]); };
  on["clGetGLObjectInfo"] = [](Call& call) {
    const Object& memory = call.object(0, Type::Memory);
    require(memory.info.count(kGlName), CL_INVALID_GL_OBJECT);
    if (call[1]) *call.pointer<uint32_t>(1) = memory.get<uint32_t>(kGlType);
    if (call[2]) *call.pointer<uint32_t>(2) = memory.get<uint32_t>(kGlName);
  };
  on["clEnqueueAcquireGLObjects"] = [](Call& call) { setAcquired(call, true); };
  on["clEnqueueReleaseGLObjects"] = [](Call& call) { setAcquired(call, false); };
}

}  // namespace

void addImageHandlers(Handlers& on) {
  on["clGetSupportedImageFormats"] = [](Call& call) {
    call.object(0, Type::Context);
    std::vector<Format> formats;
    for (const auto& order : kChannels) {
      for (const auto& type : kChannelBytes) formats.push_back({order.first, type.first});
    }
    call.list(packAll(formats), sizeof(Format));
  };
  on["clCreateImage"] = [](Call& call) {
    call.result = &makeImage(call.object(0, Type::Context), call[1], *call.pointer<Format>(2),
                             *call.pointer<Description>(3), call.pointer(4));
  };
  on["clEnqueueReadImage"] = [](Call& call) {
    const Pixels pixels(call, 1, 3, 4);
    pixels.read(call, call[2], pixels.onHost(call.pointer(7), call[5], call[6]));
  };
  on["clEnqueueWriteImage"] = [](Call& call) {
    const Pixels pixels(call, 1, 3, 4);
    pixels.write(call, call[2], pixels.onHost(call.pointer(7), call[5], call[6]));
  };
  on["clEnqueueCopyImage"] = [](Call& call) {
    Pixels(call, 1, 3, 5).read(call, false, Pixels(call, 2, 4, 5).box);
  };
  on["clEnqueueCopyImageToBuffer"] = [](Call& call) {
    const Pixels pixels(call, 1, 3, 4);
    pixels.read(call, false, pixels.inBuffer(usable(call, 2), call[5]));
  };
  on["clEnqueueCopyBufferToImage"] = [](Call& call) {
    const Pixels pixels(call, 2, 4, 5);
    pixels.write(call, false, pixels.inBuffer(usable(call, 1), call[3]));
  };
  on["clEnqueueFillImage"] = fillImage;
  on["clEnqueueMapImage"] = [](Call& call) {
    const Box box = Pixels(call, 1, 4, 5).box;
    *call.pointer<size_t>(6) = box.rowPitch;
    if (call[7]) *call.pointer<size_t>(7) = box.slicePitch;
    enqueueMap(call, usable(call, 1), box.start);
  };
  addGlHandlers(on);
}

}  // namespace scripted
