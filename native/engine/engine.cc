#include "engine/engine.h"

#include <algorithm>
#include <thread>

namespace ocl {
namespace {

// A sleep between polls is a sixty-fourth of the wait so far, within these bounds.
constexpr Micros kShortestSleep{20};
constexpr Micros kLongestSleep{1000};
// With callbacks, polling only makes up for one that is lost.
constexpr Micros kCallbackSleep{10000};

}  // namespace

void Engine::run() {
  std::lock_guard turn(turn_);
  while (DriverUse::allowed()) {
    work();
    if (stopping_) break;
    if (!active_.empty()) mailbox.publish({{double(ReportKind::Stalled), 0, accepted_, 0, 0}});
    sleep(Micros::max());
  }
  assisted_.reset();
  active_.clear();
  lanes_.clear();
  scope_->close();
  if (stopping_ && onStopped) onStopped();
}

void Engine::sleep(Micros time) {
  turn_.unlock();
  mailbox.sleep(time);
  turn_.lock();
}

bool Engine::assist(Micros spin) {
  std::unique_lock turn(turn_, std::try_to_lock);
  if (!turn || stopping_ || !DriverUse::allowed()) return false;
  if (!assisted_) assisted_.emplace();
  receive();
  published_ = false;
  const auto deadline = Clock::now() + spin;
  for (bool advanced; (advanced = advance()) || (!published_ && polling() && Clock::now() < deadline);) {
    // The driver's thread may have been woken on this very core.
    if (!advanced) std::this_thread::yield();
  }
  if (active_.empty()) assisted_.reset();
  return std::none_of(active_.begin(), active_.end(), [](Lane* lane) { return lane->awaitsDevice(); });
}

bool Engine::polling() const {
  return std::any_of(active_.begin(), active_.end(), [](Lane* lane) { return lane->polling(); });
}

void Engine::work() {
  DriverUse use;
  auto lastChange = Clock::now();
  bool waiting = false;
  while (true) {
    assisted_.reset();
    bool changed = receive();
    changed |= advance();
    auto now = Clock::now();
    auto waited = std::chrono::duration_cast<Micros>(now - lastChange);
    if (changed) {
      if (waiting) quick_ = waited <= options_.spin * 2;
      waiting = false;
      lastChange = now;
      continue;
    }
    waiting = polling();
    if (waited < (waiting && quick_ ? options_.spin : options_.spin / 4) && !stopping_) {
      for (int i = 0; i < 4; i++) relax();
    } else if (!waiting) {
      return;
    } else if (options_.useCallbacks) {
      for (Lane* lane : active_) lane->hint(mailbox.waker);
      sleep(kCallbackSleep);
    } else {
      sleep(std::clamp(waited / 64, kShortestSleep, kLongestSleep));
    }
  }
}

bool Engine::receive() {
  if (stopping_) return false;
  if (!mailbox.take(received_)) stopping_ = true;
  if (stopping_ || !DriverUse::allowed()) {
    for (Lane* lane : active_) lane->abandon();
    received_.clear();
  }
  for (const Records& records : received_) {
    for (size_t at = 0; at < records.size(); at += headerOf(&records[at]).length) accept(&records[at]);
  }
  return !received_.empty();
}

void Engine::accept(const uint64_t* record) {
  const Header header = headerOf(record);
  accepted_++;
  if (header.op == Op::Drop) return scope_->drop(static_cast<uint64_t>(header.result));
  if (header.op == Op::Revoke) {
    if (auto object = scope_->find(static_cast<uint64_t>(header.result)))
      object->state = Object::State::Unusable;
    return;
  }
  if (header.op == Op::Open) lanes_.try_emplace(header.lane, header.lane, *scope_);
  auto found = lanes_.find(header.lane);
  if (found == lanes_.end() || header.op == Op::Open) return;
  Lane& lane = found->second;
  if (header.op == Op::Cancel) return lane.cancel(header.ticket);
  if (header.op == Op::Skip || header.op == Op::Retry) return lane.resume(header.op == Op::Retry);
  lane.add(Command::decode(*scope_, record));
  if (!lane.active) active_.push_back(&lane);
  lane.active = true;
}

bool Engine::advance() {
  bool changed = false;
  size_t kept = 0;
  for (Lane* lane : active_) {
    changed |= lane->submit(lanes_);
    changed |= lane->retire(round_);
    lane->active = !lane->empty();
    if (lane->active) active_[kept++] = lane;
    if (lane->closed()) lanes_.erase(lane->id());
  }
  active_.resize(kept);
  if (!round_.reports.empty()) mailbox.publish(round_.reports);
  published_ |= !round_.reports.empty();
  round_.reports.clear();
  round_.finished.clear();
  return changed;
}

}  // namespace ocl
