// Loads OpenCL at run time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ocl {

// Entry points, indexed by their slot in the cl_khr_icd dispatch table. Never freed.
using FunctionTable = void* const*;

struct LoadedLibrary {
  std::string error;
  size_t index = 0;
  std::vector<uint64_t> platforms;
};

// Opens a loader, or with `asVendor` one vendor's library. The library is never unloaded.
LoadedLibrary loadLibrary(const std::string& path, bool asVendor);

FunctionTable libraryAt(size_t index);

// Keeps this addon mapped until the process ends, since our threads can outlive the worker that loaded it.
void pinAddon();

}  // namespace ocl
