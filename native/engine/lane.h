// An ordered stream of commands, and their progress on the device. Only the submit thread touches one.
#pragma once

#include <deque>

#include "engine/command.h"
#include "engine/threads.h"

namespace ocl {

class Lane;
using Lanes = std::unordered_map<uint32_t, Lane>;

// Issued commands that one event covers. Without an event, they are done when those before them are.
struct Batch {
  std::vector<CommandPtr> commands;
  ObjectRef event;
  Status status = 0;
  bool hinted = false;
};

// What one round of the submit thread leaves to do once it has told JavaScript.
struct Round {
  std::vector<Report> reports;
  std::vector<Batch> finished;
};

class Lane {
 public:
  Lane(uint32_t id, Scope& scope) : id_(id), scope_(scope) {}

  void add(CommandPtr command) { waiting_.push_back(std::move(command)); }
  void cancel(double ticket);
  // Ends the halt that a failure caused.
  void resume(bool retry);
  // Drops all that the driver has not seen, and stops halting at failures.
  void abandon();

  // Each returns whether it did anything.
  bool submit(const Lanes& lanes);
  bool retire(Round& round);

  // Asks the driver to wake `waker` when the oldest work ends. That is a hint only: callbacks can be lost.
  void hint(Waker& waker);

  uint32_t id() const { return id_; }
  bool polling() const { return !halted_ && !issued_.empty(); }
  // Whether a waiting command may become ready with no word from JavaScript, as one behind a gate cannot.
  bool awaitsDevice() const;
  bool empty() const { return waiting_.empty() && issued_.empty(); }
  bool closed() const { return closing_ && empty(); }

  bool active = false;

 private:
  bool mayIssue(const Command& command, const Lanes& lanes) const;
  void endBatch(ObjectRef event, Status status = 0);
  void seal();
  bool hasEnded(Batch& batch);
  void report(Round& round, ReportKind kind, const Header& header, Status status);

  const uint32_t id_;
  Scope& scope_;
  std::deque<CommandPtr> waiting_;
  std::vector<CommandPtr> uncovered_;
  std::deque<Batch> issued_;
  ObjectRef queue_;
  size_t inFlight_ = 0;
  double done_ = 0;
  // Why the driver refused the first waiting command.
  Status refusal_ = 0;
  bool halted_ = false;
  bool closing_ = false;
  bool abandoned_ = false;
};

}  // namespace ocl
