#include "engine/mailbox.h"

#include <algorithm>

namespace ocl {
namespace {

// The inbox is a list of pages, a few of which are kept so that filling them takes no page faults.
constexpr size_t kPageWords = 16384;
constexpr size_t kSparePages = 16;

// Wakers are reused and never freed. The worst that a stale callback can do is wake a thread early.
struct Spares {
  std::mutex mutex;
  std::vector<Waker*> wakers;
};

Spares& spares() {
  static auto* const instance = new Spares;
  return *instance;
}

Waker& borrowWaker() {
  std::lock_guard lock(spares().mutex);
  if (spares().wakers.empty()) return *new Waker;
  Waker* waker = spares().wakers.back();
  spares().wakers.pop_back();
  return *waker;
}

}  // namespace

Mailbox::Mailbox(int32_t* shared, std::function<void()> bell)
    : waker(borrowWaker()), shared_(shared), bell_(std::move(bell)) {}

Mailbox::~Mailbox() {
  std::lock_guard lock(spares().mutex);
  spares().wakers.push_back(&waker);
}

void Mailbox::append(const uint64_t* records, size_t words) {
  if (inbox_.empty() || inbox_.back().size() + words > inbox_.back().capacity()) {
    inbox_.emplace_back();
    if (!spare_.empty()) {
      inbox_.back().swap(spare_.back());
      spare_.pop_back();
    }
    inbox_.back().reserve(std::max(words, kPageWords));
  }
  inbox_.back().insert(inbox_.back().end(), records, records + words);
}

void Mailbox::drain() {
  int32_t head = flag(ring::kHead);
  if (head == tail_) return;
  const auto* data = reinterpret_cast<const uint64_t*>(shared_ + ring::kData);
  append(data + tail_, head - tail_);
  tail_ = head;
}

void Mailbox::flush(const uint64_t* extra, size_t words) {
  {
    std::lock_guard lock(ringMutex_);
    if (!shared_) return;
    drain();
    flag(ring::kHead) = tail_ = 0;
    flag(ring::kSleeping) = 0;
    if (words) append(extra, words);
  }
  waker.wake();
}

size_t Mailbox::collect(Report* into, size_t capacity) {
  std::lock_guard lock(reportMutex_);
  if (reports_.size() > capacity) return reports_.size();
  size_t count = std::copy(reports_.begin(), reports_.end(), into) - into;
  reports_.clear();
  return count;
}

// Only the JavaScript thread changes `shared_`, so that thread reads it without the lock.
bool Mailbox::awaitReport(int32_t seen, Micros spin, Micros sleep) {
  if (!shared_) return false;
  auto changed = [&] { return flag(ring::kSerial) != seen; };
  for (auto deadline = Clock::now() + spin; !changed() && Clock::now() < deadline;) relax();
  if (!changed() && sleep.count() > 0) reported_.waitFor(sleep);
  return changed();
}

void Mailbox::close() {
  {
    std::lock_guard lock(ringMutex_);
    shared_ = nullptr;
  }
  waker.wake();
}

bool Mailbox::take(std::vector<Records>& into) {
  std::lock_guard lock(ringMutex_);
  for (Records& page : into) {
    page.clear();
    if (spare_.size() < kSparePages && page.capacity() == kPageWords) spare_.push_back(std::move(page));
  }
  into.clear();
  if (!shared_) return false;
  drain();
  into.swap(inbox_);
  return true;
}

void Mailbox::publish(const std::vector<Report>& reports) {
  {
    std::lock_guard lock(reportMutex_);
    for (const Report& report : reports) {
      // While JavaScript is not listening, a lane's newer progress replaces its older.
      auto same = [&](const Report& old) { return old.kind == report.kind && old.lane == report.lane; };
      bool replaces =
          report.kind == double(ReportKind::Progress) && !reports_.empty() && same(reports_.back());
      if (replaces) reports_.pop_back();
      reports_.push_back(report);
    }
  }
  bool armed;
  {
    std::lock_guard lock(ringMutex_);
    if (!shared_) return;
    flag(ring::kSerial)++;
    armed = flag(ring::kArmed).exchange(0);
  }
  if (armed) bell_();
  reported_.wake();
}

void Mailbox::sleep(Micros time) {
  {
    std::lock_guard lock(ringMutex_);
    if (shared_) {
      // JavaScript stores the head and then reads this flag; we do the reverse. So one sees the other.
      flag(ring::kSleeping) = 1;
      if (flag(ring::kHead) != tail_ || !inbox_.empty()) time = Micros(0);
    } else if (time == Micros::max()) {
      return;
    }
  }
  if (time == Micros::max()) {
    waker.wait();
  } else if (time.count() > 0) {
    waker.waitFor(time);
  }
  std::lock_guard lock(ringMutex_);
  if (shared_) flag(ring::kSleeping) = 0;
}

}  // namespace ocl
