// The floor: the works of work/ as direct OpenCL calls, with blocking waits, no checks of arguments and no
// pool.
#include <algorithm>
#include <cstring>
#include <fstream>
#include <iterator>
#include <memory>
#include <random>

#include "../harness/worker.hpp"

using namespace bench;

namespace {

constexpr cl_uint kItems = 64;

cl_context context;
cl_command_queue queue;
cl_kernel add1, add4, add20, addThrough;

struct Buffer {
  cl_mem memory;

  explicit Buffer(size_t bytes, cl_mem_flags flags = 0) {
    cl_int status;
    memory = clCreateBuffer(context, CL_MEM_READ_WRITE | flags, bytes, nullptr, &status);
    check(status);
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() { clReleaseMemObject(memory); }

  void write(const void* from, size_t bytes, cl_bool blocking = CL_TRUE) const {
    check(clEnqueueWriteBuffer(queue, memory, blocking, 0, bytes, from, 0, nullptr, nullptr));
  }
  void read(void* into, size_t bytes) const {
    check(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, bytes, into, 0, nullptr, nullptr));
  }
};

template <typename... Arguments>
void enqueue(cl_kernel kernel, size_t global, const Arguments&... arguments) {
  cl_uint index = 0;
  (check(clSetKernelArg(kernel, index++, sizeof(Arguments), &arguments)), ...);
  check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, nullptr, 0, nullptr, nullptr));
}

// Buffers for the `add` kernels: x holds ones, and each element of y must reach `total`.
struct Tally {
  size_t bytes;
  Buffer x, y;
  std::vector<cl_uint> output;
  cl_uint a = 0, total = 0;

  explicit Tally(size_t length = kItems)
      : bytes(length * sizeof(cl_uint)), x(bytes), y(bytes), output(length) {
    x.write(std::vector<cl_uint>(length, 1).data(), bytes);
    y.write(output.data(), bytes);
  }
  cl_uint next() {
    a = (a + 1) & 255;
    total += a;
    return a;
  }
  void expectTotal() const { expect(output == std::vector<cl_uint>(output.size(), total)); }
  Samples checked(const Samples& samples) {
    y.read(output.data(), bytes);
    expectTotal();
    return samples;
  }
};

Samples launch(const Job& job) {
  Tally tally;
  const size_t count = job["count"], arguments = job["arguments"], finished = job["finished"];
  const cl_mem x = tally.x.memory, y = tally.y.memory;
  return tally.checked(sample(job, [&] {
    const auto start = Clock::now();
    for (size_t i = 0; i < count; i++) {
      if (arguments == 1) {
        tally.total++;
        enqueue(add1, kItems, y);
      } else if (const cl_uint a = tally.next(); arguments == 4) {
        enqueue(add4, kItems, a, x, y, kItems);
      } else {
        enqueue(add20, kItems, a, x, y, kItems, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a);
      }
    }
    const double issuing = microsSince(start, count);
    check(clFinish(queue));
    return finished ? microsSince(start, count) : issuing;
  }));
}

Samples awaitedLaunch(const Job& job) {
  Tally tally;
  auto operation = [&] {
    enqueue(add4, kItems, tally.next(), tally.x.memory, tally.y.memory, kItems);
    check(clFinish(queue));
  };
  return tally.checked(time(job, operation, job["count"]));
}

Samples roundTrip(const Job& job) {
  constexpr cl_uint length = 1024;
  Tally tally(length);
  const std::vector<cl_uint> threes(length, 3);
  auto operation = [&] {
    tally.x.write(threes.data(), tally.bytes, CL_FALSE);
    enqueue(add4, length, cl_uint{1}, tally.x.memory, tally.y.memory, length);
    tally.y.read(tally.output.data(), tally.bytes);
    tally.total += 3;
  };
  const Samples samples = time(job, operation, job["count"]);
  tally.expectTotal();
  return samples;
}

Samples temporaryBuffer(const Job& job) {
  Tally tally;
  const size_t count = job["count"];
  return tally.checked(sample(job, [&] {
    const auto start = Clock::now();
    for (size_t i = 0; i < count; i++) {
      const Buffer scratch(1 << 20);
      enqueue(addThrough, kItems, tally.next(), scratch.memory, tally.y.memory);
    }
    check(clFinish(queue));
    return microsSince(start, count);
  }));
}

// Host memory that the driver has pinned.
struct Pinned : Buffer {
  char* data;

  explicit Pinned(size_t bytes) : Buffer(bytes, CL_MEM_ALLOC_HOST_PTR) {
    cl_int status;
    data = static_cast<char*>(clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes,
                                                 0, nullptr, nullptr, &status));
    check(status);
  }
  ~Pinned() {
    clEnqueueUnmapMemObject(queue, memory, data, 0, nullptr, nullptr);
    clFinish(queue);
  }
};

Samples transfer(const Job& job) {
  const size_t bytes = job["bytes"];
  const std::string direction = job.text("direction");
  // Reused from job to job, since first touching memory takes longer than a transfer.
  static std::vector<char> ordinary;
  ordinary.resize(bytes);
  const auto pinned = job["pinned"] ? std::make_unique<Pinned>(bytes) : nullptr;
  char* array = pinned ? pinned->data : ordinary.data();

  static std::mt19937 random;
  std::vector<char> period(65521);
  std::generate(period.begin(), period.end(), std::ref(random));
  auto eachPiece = [&](auto visit) {
    for (size_t at = 0; at < bytes; at += period.size())
      visit(array + at, std::min(period.size(), bytes - at));
  };
  eachPiece([&](char* piece, size_t size) { std::memcpy(piece, period.data(), size); });

  const Buffer buffer(bytes);
  std::unique_ptr<char[]> allocated;
  const std::map<std::string, std::function<void()>> operations = {
      {"write", [&] { buffer.write(array, bytes); }},
      {"read", [&] { buffer.read(array, bytes); }},
      {"fresh", [&] {
         allocated.reset(array = new char[bytes]);
         buffer.read(array, bytes);
       }}};
  if (direction != "write") {
    buffer.write(array, bytes);
    std::memset(array, 0, bytes);
  }
  const Samples samples = time(job, operations.at(direction), job["count"]);
  if (direction == "write") buffer.read(std::memset(array, 0, bytes), bytes);
  eachPiece([&](char* piece, size_t size) { expect(std::memcmp(piece, period.data(), size) == 0); });
  return samples;
}

}  // namespace

int main(int argc, char** argv) {
  cl_device_id device = chosenDevice(argv);
  cl_int status;
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  check(status);
  queue = clCreateCommandQueue(context, device, 0, &status);
  check(status);

  std::ifstream file("core/kernels.cl");
  const std::string source(std::istreambuf_iterator<char>(file), {});
  const char* text = source.c_str();
  cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, &status);
  check(status);
  check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
  auto kernel = [&](const char* name) {
    cl_kernel created = clCreateKernel(program, name, &status);
    check(status);
    return created;
  };
  add1 = kernel("add1");
  add4 = kernel("add4");
  add20 = kernel("add20");
  addThrough = kernel("addThrough");

  serve(argc, argv,
        {{"launch", launch},
         {"awaitedLaunch", awaitedLaunch},
         {"roundTrip", roundTrip},
         {"temporaryBuffer", temporaryBuffer},
         {"transfer", transfer}});
}
