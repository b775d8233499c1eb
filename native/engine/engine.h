// A context's submit thread: it issues the commands of every lane and finds out when they end.
#pragma once

#include <optional>

#include "engine/lane.h"
#include "engine/mailbox.h"

namespace ocl {

class Engine {
 public:
  struct Options {
    // How long to poll without sleeping after something has happened.
    Micros spin;
    // Whether to let the driver's callbacks cut a sleep short.
    bool useCallbacks;
  };

  Engine(std::shared_ptr<Scope> scope, int32_t* shared, std::function<void()> bell, Options options)
      : mailbox(shared, std::move(bell)), scope_(std::move(scope)), options_(options) {}

  // The thread's body. After the mailbox has closed, it waits for the work that the driver has,
  // releases every object, calls `onStopped` and returns.
  void run();

  // Does the sleeping thread's work on the caller's, which saves two wake-ups per command on a driver
  // whose enqueues never block. It polls for up to `spin` until there is a report. Returns false if
  // the thread must be woken now; otherwise, that can wait until the caller stops polling.
  bool assist(Micros spin);

  Mailbox mailbox;
  // Set before the mailbox closes.
  std::function<void()> onStopped;

 private:
  // Returns when nothing more can happen without word from JavaScript.
  void work();
  bool receive();
  void accept(const uint64_t* record);
  bool advance();
  bool polling() const;
  void sleep(Micros time);

  const std::shared_ptr<Scope> scope_;
  const Options options_;
  // Guards all below. The thread holds it except while it sleeps.
  std::mutex turn_;
  // Stands for work that `assist` has issued and the thread has not taken over.
  std::optional<DriverUse> assisted_;
  Lanes lanes_;
  std::vector<Lane*> active_;
  std::vector<Records> received_;
  Round round_;
  double accepted_ = 0;
  bool published_ = false;
  bool stopping_ = false;
  // Whether the last wait for the device was short enough to have been worth spinning for.
  bool quick_ = true;
};

}  // namespace ocl
