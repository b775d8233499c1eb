// The format in which TypeScript hands over work, and in which it hears back.
// lib/runtime/record.ts is the other half, and explains each field.
#pragma once

#include <cstdint>

namespace ocl {

enum class Op : uint8_t { Call, Launch, Wait, Mark, Close, Open, Cancel, Skip, Retry, Drop, Revoke };

struct Header {
  uint32_t length;
  Op op;
  uint8_t watched;
  uint16_t unused;
  uint32_t lane;
  uint32_t label;
  uint32_t function;
  uint32_t fixups;
  double ticket;
  double result;
  double event;
};

struct Fixup {
  double word;
  double target;
};

constexpr double kPayload = -1;

struct LaunchBody {
  uint64_t queue, kernel, dimensions, offset[3], global[3], local[3];
};

enum class ArgumentKind : uint64_t { Value, Local, Svm, Reached };

enum class ReportKind { Progress, Refused, Faulted, Stalled };

struct Report {
  double kind, lane, ticket, status, label;
};

// The status of a command that names an object which is unknown, was never made, or was revoked.
constexpr int32_t kUnusableObject = 1;

// Positions in the shared ring, in 32-bit units. Each flag has a cache line of its own.
namespace ring {
constexpr int kHead = 0, kSleeping = 16, kSerial = 32, kArmed = 48, kData = 64;
}

}  // namespace ocl
