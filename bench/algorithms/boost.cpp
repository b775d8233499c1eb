// Boost.Compute's algorithms, into vectors that exist already, with blocking waits.
#include "../harness/worker.hpp"
// That header comes first, since it sets the OpenCL version.
#include <algorithm>
#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/iterator/zip_iterator.hpp>
#include <boost/compute/lambda.hpp>
#include <cmath>
#include <numeric>
#include <random>

namespace {

namespace compute = boost::compute;
using bench::Job;
using bench::Samples;
using compute::lambda::_1;

compute::command_queue queue;
std::mt19937 generator;

// Whole numbers below `top`, on the host and on the device.
template <typename T>
struct Data {
  std::vector<T> host;
  compute::vector<T> device;

  Data(const Job& job, uint64_t top) : host(job["length"]), device(host.size(), queue.get_context()) {
    for (T& value : host) value = static_cast<T>(generator() * top >> 32);
    compute::copy(host.begin(), host.end(), device.begin(), queue);
  }
};

template <typename T>
std::vector<T> read(const compute::vector<T>& vector) {
  std::vector<T> host(vector.size());
  compute::copy(vector.begin(), vector.end(), host.begin(), queue);
  return host;
}

template <typename Call>
Samples measure(const Job& job, Call call) {
  return bench::time(job, [&] {
    call();
    queue.finish();
  });
}

Samples map(const Job& job) {
  using compute::lambda::get;
  Data<float> a(job, 10), b(job, 10), c(job, 10);
  compute::vector<float> result(a.host.size(), queue.get_context());
  const auto first =
      compute::make_zip_iterator(boost::make_tuple(a.device.begin(), b.device.begin(), c.device.begin()));
  const Samples samples = measure(job, [&] {
    compute::transform(first, first + result.size(), result.begin(), get<0>(_1) * get<1>(_1) + get<2>(_1) * 2,
                       queue);
  });
  for (size_t i = 0; i < a.host.size(); i++) a.host[i] = a.host[i] * b.host[i] + c.host[i] * 2;
  bench::expect(read(result) == a.host);
  return samples;
}

Samples sum(const Job& job) {
  Data<float> x(job, 100);
  float result = 0;
  const Samples samples =
      measure(job, [&] { compute::reduce(x.device.begin(), x.device.end(), &result, queue); });
  bench::expect(std::abs(result / std::accumulate(x.host.begin(), x.host.end(), 0.0) - 1) < 1e-2);
  return samples;
}

Samples scan(const Job& job) {
  Data<cl_uint> x(job, 100);
  compute::vector<cl_uint> result(x.host.size(), queue.get_context());
  const Samples samples =
      measure(job, [&] { compute::inclusive_scan(x.device.begin(), x.device.end(), result.begin(), queue); });
  std::partial_sum(x.host.begin(), x.host.end(), x.host.begin());
  bench::expect(read(result) == x.host);
  return samples;
}

Samples filter(const Job& job) {
  Data<float> x(job, 102);
  compute::vector<float> result(x.host.size(), queue.get_context());
  size_t count = 0;
  const Samples samples = measure(job, [&] {
    count =
        compute::copy_if(x.device.begin(), x.device.end(), result.begin(), _1 > 50, queue) - result.begin();
  });
  const auto end = std::remove_if(x.host.begin(), x.host.end(), [](float value) { return value <= 50; });
  const std::vector<float> kept = read(result);
  bench::expect(std::equal(x.host.begin(), end, kept.begin(), kept.begin() + count));
  return samples;
}

Samples sort(const Job& job) {
  Data<cl_uint> x(job, uint64_t{1} << 32);
  compute::vector<cl_uint> keys(x.host.size(), queue.get_context());
  const Samples samples = bench::sample(job, [&] {
    compute::copy(x.device.begin(), x.device.end(), keys.begin(), queue);
    queue.finish();
    const auto start = bench::Clock::now();
    compute::sort(keys.begin(), keys.end(), queue);
    queue.finish();
    return bench::microsSince(start);
  });
  const std::vector<cl_uint> sorted = read(keys);
  const auto total = [](const auto& values) {
    return std::accumulate(values.begin(), values.end(), uint64_t{0});
  };
  bench::expect(std::is_sorted(sorted.begin(), sorted.end()) && total(sorted) == total(x.host));
  return samples;
}

}  // namespace

int main(int argc, char** argv) {
  const compute::device device(bench::chosenDevice(argv));
  queue = compute::command_queue(compute::context(device), device);
  bench::serve(argc, argv, {{"map", map}, {"sum", sum}, {"scan", scan}, {"filter", filter}, {"sort", sort}});
  queue = {};
}
