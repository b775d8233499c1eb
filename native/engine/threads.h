// Our own threads: starting them, waking them, and stopping them before the process ends.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>

namespace ocl {

using Clock = std::chrono::steady_clock;
using Micros = std::chrono::microseconds;

// Runs `work` on a detached thread whose stack is large enough for a compiler.
bool spawn(std::function<void()> work);

// Whether this is one of our threads, where a driver call may block.
bool onOwnThread();

// One turn of a spin loop.
void relax();

// A wake-up that is remembered if nobody is waiting yet.
class Waker {
 public:
  void wake();
  void wait();
  void waitFor(Micros time);

 private:
#ifdef _WIN32
  // A condition variable would time out only on the system's tick, every 15.6 ms.
  using Handle = std::shared_ptr<void>;
  static Handle makeEvent(), makeTimer();
  Handle event_ = makeEvent(), timer_ = makeTimer();
#else
  std::mutex mutex_;
  std::condition_variable changed_;
  bool woken_ = false;
#endif
};

// Held while a thread is inside a driver or has work on a device. `exit` runs a driver's static
// destructors, which would crash such work, so the exit guard waits for it first.
class DriverUse {
 public:
  DriverUse();
  ~DriverUse();
  DriverUse(const DriverUse&) = delete;

  // False once the process is ending: the holder must then leave the driver alone.
  static bool allowed();
};

// Call as late as possible, since exit handlers run in reverse order and ours must come before the driver's.
void guardExit();

}  // namespace ocl
