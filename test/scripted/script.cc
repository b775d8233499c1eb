// The three files beside this library: LIBRARY.script is read, LIBRARY.log and LIBRARY.counts are written.
//
// A script is lines of words; BYTES is hexadecimal. Lines that are appended take effect at the next call.
//   platform | device                  starts one; a device belongs to the last platform
//   kernel NAME | argument             starts a kernel that programs can have, or its next argument
//   gl NAME                            starts an OpenGL object
//   info CODE BYTES                    the answer to a query of whatever was started last
//   refuse CODE STATUS                 the last platform or device fails that query
//   rule FUNCTION SKIP TIMES EFFECT VALUE
//   clear | resume | quiet             drops the rules; lets held commands go; stops logging calls
//   buildlog BYTES
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <sstream>

#include "driver.h"

namespace scripted {
namespace {

int openBeside(const char* suffix, int flags) {
  Dl_info self;
  dladdr(reinterpret_cast<void*>(&openBeside), &self);
  return open((std::string(self.dli_fname) + suffix).c_str(), flags | O_CLOEXEC, 0600);
}

// Opened as the library loads, so that it goes on working once its folder has been removed.
const int scriptFile = openBeside(".script", O_RDONLY);
const int logFile = openBeside(".log", O_WRONLY | O_CREAT | O_APPEND);
const int countsFile = openBeside(".counts", O_RDWR | O_CREAT);

Bytes readHex(std::istream& words) {
  std::string hex;
  words >> hex;
  Bytes bytes;
  for (size_t at = 0; at < hex.size(); at += 2)
    bytes += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
  return bytes;
}

void obey(const std::string& line) {
  static Object* object;
  static Info* info;
  State& all = state();
  std::istringstream words(line);
  std::string verb;
  uint32_t number = 0;
  words >> verb;
  if (verb == "platform") {
    all.platforms.push_back(object = &create(Type::Platform, nullptr));
    info = &object->info;
  } else if (verb == "device") {
    object = &create(Type::Device, all.platforms.back(), {{CL_DEVICE_PLATFORM, pack(all.platforms.back())}});
    all.platforms.back()->devices.push_back(object);
    info = &object->info;
  } else if (verb == "kernel") {
    words >> all.kernels.emplace_back().name;
  } else if (verb == "argument") {
    info = &all.kernels.back().arguments.emplace_back();
  } else if (verb == "gl" && words >> number) {
    info = &all.glObjects[number];
  } else if (verb == "info" && words >> number) {
    (*info)[number] = readHex(words);
  } else if (verb == "refuse" && words >> number) {
    words >> object->refusals[number];
  } else if (verb == "rule") {
    Rule& rule = all.rules.emplace_back();
    words >> rule.function >> rule.skip >> rule.times >> rule.effect >> rule.value;
  } else if (verb == "clear") {
    all.rules.clear();
  } else if (verb == "resume") {
    all.resumes++;
    for (Rule& rule : all.rules) {
      if (rule.effect == "hold") rule.times = 0;
    }
  } else if (verb == "quiet") {
    all.logging = false;
  } else if (verb == "buildlog") {
    all.buildLog = readHex(words);
  } else {
    record("! the script has a bad line: " + line);
  }
}

}  // namespace

void readScript() {
  static std::string& unread = *new std::string;
  char chunk[4096];
  for (ssize_t size; (size = read(scriptFile, chunk, sizeof chunk)) > 0;) unread.append(chunk, size);
  size_t start = 0;
  for (size_t end; (end = unread.find('\n', start)) != std::string::npos; start = end + 1) {
    obey(unread.substr(start, end - start));
  }
  unread.erase(0, start);
}

// The counts are a mapped file, so that they are right however the process ends.
void tally(Type type, Tally what, int change) {
  constexpr size_t kWidth = static_cast<size_t>(Tally::End);
  static int32_t* const counts = [] {
    const size_t bytes = static_cast<size_t>(Type::End) * kWidth * sizeof(int32_t);
    if (ftruncate(countsFile, bytes) != 0) abort();
    return static_cast<int32_t*>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, countsFile, 0));
  }();
  counts[static_cast<size_t>(type) * kWidth + static_cast<size_t>(what)] += change;
}

void record(const std::string& line) {
  if (write(logFile, (line + '\n').data(), line.size() + 1) < 0) abort();
}

}  // namespace scripted
