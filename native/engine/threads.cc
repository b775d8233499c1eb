#include "engine/threads.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <thread>

#ifdef _WIN32
#include <process.h>
#include <windows.h>
#else
#include <pthread.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/syscall.h>
#endif

namespace ocl {
namespace {

constexpr size_t kStackBytes = 16 << 20;

thread_local bool own = false;
std::atomic<int> driverUsers{0};
std::atomic<bool> exiting{false};

void runOwned(void* work) {
  own = true;
  std::unique_ptr<std::function<void()>> owned(static_cast<std::function<void()>*>(work));
  (*owned)();
}

bool startThread(void* work) {
#ifdef _WIN32
  return _beginthread(runOwned, kStackBytes, work) != static_cast<uintptr_t>(-1);
#else
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  auto entry = [](void* argument) -> void* { return runOwned(argument), nullptr; };
  bool started = pthread_create(&thread, &attributes, entry, work) == 0;
  pthread_attr_destroy(&attributes);
  return started;
#endif
}

[[maybe_unused]] bool awaitQuiet(std::chrono::milliseconds patience) {
  // Only the first call waits.
  auto deadline = Clock::now() + (exiting.exchange(true) ? std::chrono::milliseconds(0) : patience);
  while (driverUsers > 0 && Clock::now() < deadline) std::this_thread::sleep_for(Micros(200));
  return driverUsers == 0;
}

#ifdef __GLIBC__
constexpr std::chrono::milliseconds kPatience{500};

// Only glibc tells a handler the exit status, which lets us leave without the destructors.
void leaveUnlessQuiet(int status, void*) {
  if (awaitQuiet(kPatience)) return;
  fflush(nullptr);
  _exit(status);
}
#endif

}  // namespace

bool spawn(std::function<void()> work) {
  auto* moved = new std::function<void()>(std::move(work));
  if (startThread(moved)) return true;
  delete moved;
  return false;
}

bool onOwnThread() { return own; }

void relax() {
#if defined(_MSC_VER)
  YieldProcessor();
#elif defined(__x86_64__)
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

#ifdef _WIN32

Waker::Handle Waker::makeEvent() { return {CreateEventW(nullptr, FALSE, FALSE, nullptr), CloseHandle}; }

Waker::Handle Waker::makeTimer() {
  // Windows has precise timers from version 1803 of Windows 10.
  constexpr DWORD kHighResolution = 2;
  HANDLE timer = CreateWaitableTimerExW(nullptr, nullptr, kHighResolution, TIMER_ALL_ACCESS);
  return {timer ? timer : CreateWaitableTimerExW(nullptr, nullptr, 0, TIMER_ALL_ACCESS), CloseHandle};
}

void Waker::wake() { SetEvent(event_.get()); }

void Waker::wait() { WaitForSingleObject(event_.get(), INFINITE); }

void Waker::waitFor(Micros time) {
  LARGE_INTEGER due;
  due.QuadPart = -10 * time.count();  // From now, in units of 100 ns.
  SetWaitableTimer(timer_.get(), &due, 0, nullptr, nullptr, FALSE);
  HANDLE either[] = {event_.get(), timer_.get()};
  WaitForMultipleObjects(2, either, FALSE, INFINITE);
}

#else

void Waker::wake() {
  {
    std::lock_guard lock(mutex_);
    woken_ = true;
  }
  changed_.notify_one();
}

void Waker::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return woken_; });
  woken_ = false;
}

void Waker::waitFor(Micros time) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, time, [this] { return woken_; });
  woken_ = false;
}

#endif

DriverUse::DriverUse() { driverUsers++; }
DriverUse::~DriverUse() { driverUsers--; }
bool DriverUse::allowed() { return !exiting; }

void guardExit() {
#if defined(__GLIBC__)
  on_exit(leaveUnlessQuiet, nullptr);
  // A driver that is still starting adds handlers after ours. The exiting thread's own destructors precede
  // them all.
  struct Early {
    ~Early() {
      awaitQuiet(kPatience);
      on_exit(leaveUnlessQuiet, nullptr);
    }
  };
  if (syscall(SYS_gettid) == getpid()) {
    [[maybe_unused]] thread_local Early early;
  }
#elif !defined(_WIN32)
  std::atexit([] { awaitQuiet(std::chrono::seconds(5)); });
#endif
  // Windows ends every other thread before it runs a library's destructors.
}

}  // namespace ocl
