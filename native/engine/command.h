// One record, with its handles resolved to objects.
#pragma once

#include "engine/record.h"
#include "engine/scope.h"

namespace ocl {

Header headerOf(const void* record);

class Command;

// Keeps a finished command's storage for the thread's next one: allocating anew cost a tenth of a launch.
struct Recycle {
  void operator()(Command* command) const;
};
using CommandPtr = std::unique_ptr<Command, Recycle>;

class Command {
 public:
  static CommandPtr decode(Scope& scope, const void* record);

  // Whether the command puts work on a device queue.
  bool enqueues() const;
  // Whether it names an object that another command has yet to make.
  bool blocked() const;
  // Calls the driver. With `wantEvent`, `event` then holds the command's event.
  Status run(bool wantEvent);
  // Gives up on the command, so that those waiting for its result fail.
  void abandon();
  // For a command that the driver may yet run, though it cannot be waited for: its memory is never freed.
  void forfeit();

  // The first argument of every enqueue.
  const ObjectRef& queue() const { return uses_.front().object; }
  const std::vector<uint64_t>& body() const { return body_; }

  Header header;
  ObjectRef event;

 private:
  friend Recycle;

  struct Use {
    size_t word;
    ObjectRef object;
  };

  void load(Scope& scope, const void* record);
  Status call(void** eventOut);
  Status launch(void** eventOut);

  Scope* scope_;
  std::vector<uint64_t> body_;
  std::vector<Use> uses_;
  ObjectRef result_;
  bool addressed_ = false;
};

}  // namespace ocl
