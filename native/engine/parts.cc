#include "engine/parts.h"

namespace ocl {

Parts::Place Parts::add(void* memory, size_t start, size_t end) {
  std::lock_guard lock(mutex_);
  for (auto after = uncovered_.lower_bound(end); after != uncovered_.begin();) {
    auto [olderStart, older] = *std::prev(after);
    if (older->end <= start || (olderStart == start && older->end == end)) break;
    uncovered_.erase(older->entry);
    older->entry = uncovered_.end();
  }
  Place place = parts_.insert(parts_.end(), {memory, end, {}});
  place->entry = uncovered_.emplace(start, place);
  return place;
}

void Parts::release(const Driver& driver, Place place) {
  std::lock_guard lock(mutex_);
  auto remove = [&](Place part) {
    driver.call(Fn::clReleaseMemObject, part->memory);
    parts_.erase(part);
  };
  place->unwanted = true;
  if (place->entry != uncovered_.end()) {
    uncovered_.erase(place->entry);
    remove(place);
  }
  while (!parts_.empty() && parts_.back().unwanted) remove(std::prev(parts_.end()));
}

}  // namespace ocl
