// All that the JavaScript thread and a submit thread share: records one way, reports the other.
#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "engine/record.h"
#include "engine/threads.h"

namespace ocl {

using Records = std::vector<uint64_t>;

class Mailbox {
 public:
  // `shared` is JavaScript's memory, valid until `close`. `bell` wakes the event loop.
  Mailbox(int32_t* shared, std::function<void()> bell);
  ~Mailbox();

  // For the JavaScript thread.
  void flush(const uint64_t* extra, size_t words);
  size_t collect(Report* into, size_t capacity);
  bool awaitReport(int32_t seen, Micros spin, Micros sleep);
  void close();

  // For the submit thread. `take` replaces what `into` held, and returns false once the mailbox has closed.
  bool take(std::vector<Records>& into);
  void publish(const std::vector<Report>& reports);
  // Sleeps until there are records, `waker` is woken, or `time` is up; `Micros::max()` has no limit.
  void sleep(Micros time);

  // Outlives the mailbox, so a driver's late callback can still use it.
  Waker& waker;

 private:
  std::atomic<int32_t>& flag(int index) { return *reinterpret_cast<std::atomic<int32_t>*>(shared_ + index); }
  void append(const uint64_t* records, size_t words);
  void drain();

  // Guards `shared_` against teardown, and the inbox. It is never held across a driver call.
  std::mutex ringMutex_;
  int32_t* shared_;
  int32_t tail_ = 0;
  std::vector<Records> inbox_, spare_;

  std::mutex reportMutex_;
  std::vector<Report> reports_;
  Waker reported_;
  const std::function<void()> bell_;
};

}  // namespace ocl
