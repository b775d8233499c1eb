#include "driver/signal_guard.h"

#ifdef _WIN32

ocl::SignalGuard::SignalGuard() {}
ocl::SignalGuard::~SignalGuard() {}

#else

#include <dlfcn.h>

namespace ocl {
namespace {

void* moduleOf(void* address) {
  Dl_info info;
  return address && dladdr(address, &info) ? info.dli_fbase : nullptr;
}

// The application may add or remove a listener while the driver call runs, and that change must stand.
// Its handlers lie in the runtime or in libuv, which some systems build as libraries of their own.
bool belongsToApplication(const struct sigaction& action) {
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return true;
  void* module = moduleOf(reinterpret_cast<void*>(action.sa_handler));
  return module == moduleOf(dlsym(RTLD_DEFAULT, "napi_create_object")) ||
         module == moduleOf(dlsym(RTLD_DEFAULT, "uv_signal_start"));
}

}  // namespace

SignalGuard::SignalGuard() {
  for (int signal = 1; signal < kSignals; signal++) sigaction(signal, nullptr, &before_[signal]);
}

SignalGuard::~SignalGuard() {
  for (int signal = 1; signal < kSignals; signal++) {
    struct sigaction now;
    if (signal == SIGFPE || sigaction(signal, nullptr, &now) != 0) continue;
    if (now.sa_handler != before_[signal].sa_handler && !belongsToApplication(now)) {
      sigaction(signal, &before_[signal], nullptr);
    }
  }
}

}  // namespace ocl

#endif
