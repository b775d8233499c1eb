// The contestant's side of the protocol in run.mjs, for C++ programs.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <chrono>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <regex>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

using Clock = std::chrono::steady_clock;
using Samples = std::vector<double>;

// A flat JSON object of numbers and plain words.
struct Job {
  std::string json;

  std::string text(const std::string& key) const {
    std::smatch match;
    if (!std::regex_search(json, match, std::regex('"' + key + "\":\"?([^\",}]*)"))) {
      throw std::runtime_error("the job has no " + key);
    }
    return match[1];
  }
  size_t operator[](const std::string& key) const { return std::stoull(text(key)); }
};

inline void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL status " + std::to_string(status));
}

inline void expect(bool right) {
  if (!right) throw std::runtime_error("wrong result");
}

// The device under test, from the program's arguments.
inline cl_device_id chosenDevice(char** argv) {
  auto trim = [](const char* text) { return std::regex_replace(text, std::regex("^\\s+|\\s+$"), ""); };
  auto has = [&](cl_device_id device, cl_device_info query, const char* wanted) {
    char text[1024];
    check(clGetDeviceInfo(device, query, sizeof text, text, nullptr));
    return trim(text) == trim(wanted);
  };
  cl_platform_id platforms[64] = {};
  check(clGetPlatformIDs(std::size(platforms), platforms, nullptr));
  for (cl_platform_id platform : platforms) {
    cl_device_id devices[64] = {};
    if (platform) clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, std::size(devices), devices, nullptr);
    for (cl_device_id device : devices) {
      if (device && has(device, CL_DEVICE_NAME, argv[1]) && has(device, CL_DRIVER_VERSION, argv[2]))
        return device;
    }
  }
  throw std::runtime_error(std::string("no device named ") + argv[1]);
}

// Microseconds for each of the `count` operations that have run since `start`.
inline double microsSince(Clock::time_point start, size_t count = 1) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count() / count;
}

// Calls `once` to warm up and then to measure, for as long as the job asks. Gives what it measured.
template <typename Once>
Samples sample(const Job& job, Once once) {
  auto repeat = [&](size_t ms, size_t atLeast) {
    Samples samples;
    const auto end = Clock::now() + std::chrono::milliseconds(ms);
    while (samples.size() < atLeast || Clock::now() < end) samples.push_back(once());
    return samples;
  };
  repeat(job["warmMs"], 1);
  return repeat(job["measureMs"], job["minSamples"]);
}

// Samples the microseconds that `operation` takes, called `count` times in a row for each sample.
template <typename Operation>
Samples time(const Job& job, Operation operation, size_t count = 1) {
  return sample(job, [&] {
    const auto start = Clock::now();
    for (size_t i = 0; i < count; i++) operation();
    return microsSince(start, count);
  });
}

// Answers each job with the work of its name, which checks its result and gives its samples.
inline void serve(int argc, char** argv,
                  const std::map<std::string, std::function<Samples(const Job&)>>& works) {
  for (int i = 3; i < argc; i++) {
    const Job job{argv[i]};
    try {
      const auto work = works.find(job.text("work"));
      if (work == works.end()) {
        std::cout << "{}" << std::endl;
        continue;
      }
      const char* before = "{\"samples\":[";
      for (double value : work->second(job)) {
        std::cout << before << value;
        before = ",";
      }
      std::cout << "]}" << std::endl;
    } catch (const std::exception& error) {
      const std::string message = std::regex_replace(error.what(), std::regex("[[:cntrl:]]"), " ");
      std::cout << "{\"error\":" << std::quoted(message) << "}" << std::endl;
    }
  }
}

}  // namespace bench
