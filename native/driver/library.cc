#include "driver/library.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>

#include "driver/invoke.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace ocl {
namespace {

#ifdef _WIN32

void* openModule(const std::string& path, std::string& error) {
  std::wstring wide(path.size() + 1, 0);
  MultiByteToWideChar(CP_UTF8, 0, path.c_str(), -1, wide.data(), static_cast<int>(wide.size()));
  // A bare name is looked up in System32 alone, never in the working folder.
  bool bare = path.find_first_of("/\\") == std::string::npos;
  void* module = LoadLibraryExW(wide.c_str(), nullptr,
                                bare ? LOAD_LIBRARY_SEARCH_SYSTEM32 : LOAD_WITH_ALTERED_SEARCH_PATH);
  if (!module) {
    char text[512] = "";
    FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
                   nullptr, GetLastError(), 0, text, sizeof text, nullptr);
    error = path + ": " + text;
  }
  return module;
}

void* findSymbol(void* module, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(module), name));
}

#else

void* openModule(const std::string& path, std::string& error) {
  void* module = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (!module) error = dlerror();
  return module;
}

void* findSymbol(void* module, const char* name) { return dlsym(module, name); }

#endif

struct Registry {
  std::mutex mutex;
  std::vector<void*> modules;
  std::vector<FunctionTable> tables;
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

FunctionTable exportedFunctions(void* module) {
  auto* table = new std::array<void*, kSlots>{};
  for (const Function& function : kFunctions) (*table)[function.slot] = findSymbol(module, function.name);
  return table->data();
}

// Asks a vendor's library for its platforms, as an ICD loader would.
std::vector<uint64_t> vendorPlatforms(void* module) {
  using Find = void*(OCL_CALL*)(const char*);
  using List = Status(OCL_CALL*)(uint32_t, uint64_t*, uint32_t*);
  auto find = reinterpret_cast<Find>(findSymbol(module, "clGetExtensionFunctionAddress"));
  auto list = reinterpret_cast<List>(find ? find("clIcdGetPlatformIDsKHR") : nullptr);
  uint32_t count = 0;
  if (!list || list(0, nullptr, &count) != 0) return {};
  std::vector<uint64_t> platforms(count);
  if (count && list(count, platforms.data(), nullptr) != 0) return {};
  return platforms;
}

// As it starts, the Khronos loader splits its list of drivers in the environment's own memory. Child
// processes would then see only the first driver.
void startLoader(void* listPlatforms) {
  static auto* const turns = new std::mutex;
  std::lock_guard lock(*turns);
  char* list = std::getenv("OCL_ICD_FILENAMES");
  if (!list) return;
  const std::string whole = list;
  uint32_t count = 0;
  reinterpret_cast<Status(OCL_CALL*)(uint32_t, void*, uint32_t*)>(listPlatforms)(0, nullptr, &count);
  if (std::getenv("OCL_ICD_FILENAMES") == list && whole != list) whole.copy(list, whole.size());
}

}  // namespace

LoadedLibrary loadLibrary(const std::string& path, bool asVendor) {
  LoadedLibrary loaded;
  void* module = openModule(path, loaded.error);
  if (!module) return loaded;
  if (asVendor) {
    loaded.platforms = vendorPlatforms(module);
    if (loaded.platforms.empty()) loaded.error = path + " loads, but offers no OpenCL platform";
  } else if (void* listPlatforms = findSymbol(module, "clGetPlatformIDs")) {
    startLoader(listPlatforms);
  } else {
    loaded.error = path + " loads, but is not an OpenCL library";
  }
  if (!loaded.error.empty()) return loaded;

  // Every object of an installable driver starts with a pointer to its dispatch table.
  void* key = asVendor ? *reinterpret_cast<void**>(loaded.platforms[0]) : module;
  Registry& all = registry();
  std::lock_guard lock(all.mutex);
  loaded.index = std::find(all.modules.begin(), all.modules.end(), key) - all.modules.begin();
  if (loaded.index == all.modules.size()) {
    all.modules.push_back(key);
    all.tables.push_back(asVendor ? static_cast<FunctionTable>(key) : exportedFunctions(module));
  }
  return loaded;
}

FunctionTable libraryAt(size_t index) {
  std::lock_guard lock(registry().mutex);
  return registry().tables[index];
}

void pinAddon() {
#ifdef _WIN32
  HMODULE self;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<LPCWSTR>(&pinAddon), &self);
#else
  Dl_info self;
  if (dladdr(reinterpret_cast<void*>(&pinAddon), &self)) dlopen(self.dli_fname, RTLD_LAZY | RTLD_NODELETE);
#endif
}

}  // namespace ocl
