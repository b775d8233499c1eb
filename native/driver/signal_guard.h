// CPU drivers replace the process's signal handlers as they start. This puts the application's back.
#pragma once

#ifndef _WIN32
#include <signal.h>
#endif

namespace ocl {

// Lives across one driver call. SIGFPE stays with the driver, which uses it to make a kernel's
// division by zero harmless.
class SignalGuard {
 public:
  SignalGuard();
  ~SignalGuard();

#ifndef _WIN32
 private:
  static constexpr int kSignals = 32;
  struct sigaction before_[kSignals] = {};
#endif
};

}  // namespace ocl
