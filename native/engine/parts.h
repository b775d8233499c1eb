// The order in which the sub-buffers of one buffer are released. NVIDIA's driver crashes on releasing one
// while a newer one that overlaps it still exists.
#pragma once

#include <list>
#include <map>
#include <mutex>

#include "driver/invoke.h"

namespace ocl {

class Parts {
  struct Part;

 public:
  using Place = std::list<Part>::iterator;

  // Adds the newest sub-buffer, of the bytes from `start` up to `end`.
  Place add(void* memory, size_t start, size_t end);

  // Releases a sub-buffer now, or else with the last of the newer ones.
  void release(const Driver& driver, Place place);

 private:
  using ByStart = std::multimap<size_t, Place>;

  struct Part {
    void* memory;
    size_t end;
    // Its entry in `uncovered_`, or that map's end.
    ByStart::iterator entry;
    bool unwanted = false;
  };

  std::mutex mutex_;
  // The oldest first.
  std::list<Part> parts_;
  // Those that no newer one has overlapped. Any two are equal or disjoint; the driver has no trouble with
  // equal ones.
  ByStart uncovered_;
};

}  // namespace ocl
