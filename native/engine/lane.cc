#include "engine/lane.h"

#include <algorithm>
#include <cmath>

namespace ocl {
namespace {

// An event costs about half a launch, so a stream of unwatched commands gets one per batch.
constexpr size_t kBatch = 128;
// NVIDIA's queue blocks its caller, and with it every other queue, past 1,021 commands.
constexpr size_t kMaxInFlight = 512;

constexpr uint32_t kEventStatus = 0x11D3;
constexpr Status kComplete = 0;

}  // namespace

void Lane::cancel(double ticket) {
  auto found =
      std::lower_bound(waiting_.begin(), waiting_.end(), ticket,
                       [](const CommandPtr& command, double t) { return command->header.ticket < t; });
  if (found != waiting_.end() && (*found)->header.ticket == ticket) (*found)->abandon();
}

void Lane::resume(bool retry) {
  halted_ = false;
  if (!issued_.empty()) {
    issued_.front().status = 0;
    issued_.front().event = nullptr;
    return;
  }
  if (!retry) waiting_.front()->abandon();
  refusal_ = 0;
}

void Lane::abandon() {
  waiting_.clear();
  refusal_ = 0;
  halted_ = false;
  abandoned_ = true;
}

bool Lane::awaitsDevice() const {
  if (waiting_.empty()) return false;
  const Header& next = waiting_.front()->header;
  return next.op != Op::Wait || std::isfinite(next.result);
}

bool Lane::mayIssue(const Command& command, const Lanes& lanes) const {
  if (command.header.op != Op::Wait) return !command.blocked();
  auto other = lanes.find(command.header.function);
  return other == lanes.end() || other->second.done_ >= command.header.result;
}

bool Lane::submit(const Lanes& lanes) {
  if (halted_ || refusal_ != 0 || inFlight_ >= kMaxInFlight) return false;
  const size_t firstBatch = issued_.size();
  size_t count = 0;
  bool enqueued = false;
  // The round ends at a batch's edge, so that other lanes get their turn.
  while (!waiting_.empty() && (count < kBatch || !uncovered_.empty()) && mayIssue(*waiting_.front(), lanes)) {
    Command& command = *waiting_.front();
    const Op op = command.header.op;
    const bool enqueues = command.enqueues();
    count++;
    if (op == Op::Call || op == Op::Launch) {
      bool followed = count < kBatch && waiting_.size() > 1 && waiting_[1]->enqueues();
      refusal_ = command.run(enqueues && (command.header.watched || command.event || !followed));
      if (refusal_ != 0) break;
    }
    if (enqueues) {
      if (queue_ != command.queue()) queue_ = command.queue();
      enqueued = true;
    } else {
      seal();
    }
    closing_ |= op == Op::Close;
    ObjectRef event = enqueues ? command.event : nullptr;
    uncovered_.push_back(std::move(waiting_.front()));
    waiting_.pop_front();
    if (event || !enqueues) endBatch(std::move(event));
  }
  seal();
  if (enqueued) {
    Status status = scope_.driver.call(Fn::clFlush, queue_->pointer);
    // Work that was not flushed might never start, so all of this round's counts as failed.
    for (size_t i = firstBatch; status != 0 && i < issued_.size(); i++) issued_[i].status = status;
  }
  return count > 0;
}

void Lane::endBatch(ObjectRef event, Status status) {
  inFlight_ += uncovered_.size();
  issued_.push_back({std::move(uncovered_), std::move(event), status});
  uncovered_.clear();
}

// Covers commands that went without an event because a successor was expected to bring one.
void Lane::seal() {
  if (uncovered_.empty()) return;
  void* marker = nullptr;
  const uint64_t queue = Driver::toWord(queue_->pointer);
  Status status = scope_.driver.invoke(Fn::clEnqueueMarkerWithWaitList, &queue, &marker);
  if (status != 0) return endBatch(nullptr, status);
  ObjectRef event = scope_.add(0);
  event->become(Kind::Event, marker);
  endBatch(std::move(event));
}

bool Lane::hasEnded(Batch& batch) {
  const Driver& driver = scope_.driver;
  if (batch.event && batch.status == 0) {
    Status state = kComplete;
    batch.status =
        driver.call(Fn::clGetEventInfo, batch.event->pointer, kEventStatus, sizeof state, &state, 0);
    if (batch.status == 0 && state > kComplete) return false;
    // A polled status does not promise that the results are visible. This wait does, and returns at once.
    if (batch.status == 0)
      batch.status = state ? state : driver.call(Fn::clWaitForEvents, 1, &batch.event->pointer);
  }
  // Without a good event, only this tells us that the driver has let go of the commands' memory.
  if (batch.status != 0 && queue_ && driver.call(Fn::clFinish, queue_->pointer) != 0) {
    for (const CommandPtr& command : batch.commands) command->forfeit();
  }
  return true;
}

bool Lane::retire(Round& round) {
  if (halted_) return false;
  const size_t before = round.finished.size();
  while (!issued_.empty() && hasEnded(issued_.front())) {
    Batch& batch = issued_.front();
    if (batch.status != 0 && !abandoned_) {
      halted_ = true;
      break;
    }
    done_ = batch.commands.back()->header.ticket;
    inFlight_ -= batch.commands.size();
    round.finished.push_back(std::move(batch));
    issued_.pop_front();
  }
  const bool progressed = round.finished.size() > before;
  if (progressed) report(round, ReportKind::Progress, round.finished.back().commands.back()->header, 0);

  // A failure halts the lane until TypeScript has cancelled what depends on it.
  if (halted_) {
    for (const CommandPtr& command : issued_.front().commands) {
      report(round, ReportKind::Faulted, command->header, issued_.front().status);
    }
  } else if (refusal_ != 0 && issued_.empty()) {
    halted_ = true;
    report(round, ReportKind::Refused, waiting_.front()->header, refusal_);
  }
  return progressed || halted_;
}

void Lane::report(Round& round, ReportKind kind, const Header& header, Status status) {
  round.reports.push_back({double(kind), double(id_), header.ticket, double(status), double(header.label)});
}

void Lane::hint(Waker& waker) {
  if (!polling()) return;
  Batch& batch = issued_.front();
  if (batch.hinted || !batch.event) return;
  batch.hinted = true;
  void(OCL_CALL * wake)(void*, Status, void*) = [](void*, Status, void* target) {
    static_cast<Waker*>(target)->wake();
  };
  scope_.driver.call(Fn::clSetEventCallback, batch.event->pointer, kComplete, wake, &waker);
}

}  // namespace ocl
