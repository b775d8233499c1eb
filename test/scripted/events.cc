// Queues run in order, and only once flushed. Commands that are late or held are finished by a thread.
#include <algorithm>
#include <optional>
#include <thread>

#include "driver.h"

namespace scripted {
namespace {

using std::chrono::milliseconds;

struct Command {
  Object* event;
  std::vector<Object*> after;
  std::function<void()> action;
  Effects effects;
  int resumes;
  bool flushed = false;
  std::optional<Clock::time_point> started = {};
};

struct Callback {
  Object* event;
  void(OCL_CALL* function)(void*, Status, void*);
  void* data;
  Effects effects;
  std::optional<Clock::time_point> ended = {};
};

struct Schedule {
  std::map<Object*, std::deque<Command>> queues;
  std::deque<Callback> callbacks;
  bool ticking = false;
};

Schedule& schedule() {
  static auto* const instance = new Schedule;
  return *instance;
}

bool hasEnded(const Object* event) { return event->status <= CL_COMPLETE; }
bool hasFailed(const Object* event) { return event->status < CL_COMPLETE; }

void stamp(Object& event, uint32_t code) {
  if (event.references == 0) return;
  event.info[code] = pack<uint64_t>(std::chrono::nanoseconds(Clock::now().time_since_epoch()).count());
}

bool tryToFinish(Command& command) {
  if (!command.flushed || !std::all_of(command.after.begin(), command.after.end(), hasEnded)) return false;
  Object& event = *command.event;
  if (!command.started) {
    command.started = Clock::now();
    event.status = CL_RUNNING;
    stamp(event, CL_PROFILING_COMMAND_START);
  }
  if (command.effects.count("hold") && command.resumes == state().resumes) return false;
  if (Clock::now() < *command.started + milliseconds(command.effects["delay"])) return false;
  const bool doomed = std::any_of(command.after.begin(), command.after.end(), hasFailed);
  event.status = doomed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : command.effects["end"];
  if (event.status == CL_COMPLETE && command.action) command.action();
  stamp(event, CL_PROFILING_COMMAND_END);
  stamp(event, CL_PROFILING_COMMAND_COMPLETE);
  return true;
}

void advance() {
  auto& queues = schedule().queues;
  for (bool moved = true; moved;) {
    moved = false;
    for (auto& [queue, commands] : queues) {
      for (; !commands.empty() && tryToFinish(commands.front()); moved = true) {
        // A command that has no event can only show its failure through the next one.
        const Object& event = *commands.front().event;
        if (event.references == 0 && hasFailed(&event) && commands.size() > 1)
          commands[1].effects["end"] = event.status;
        commands.pop_front();
      }
    }
  }
  for (auto at = queues.begin(); at != queues.end();)
    at = at->second.empty() ? queues.erase(at) : std::next(at);
  state().changed.notify_all();
}

bool isDue(Callback& callback) {
  if (!callback.effects.count("early") && !hasEnded(callback.event)) return false;
  if (!callback.ended) callback.ended = Clock::now();
  return Clock::now() >= *callback.ended + milliseconds(callback.effects["delay"]);
}

void tick() {
  Lock lock(state().mutex);
  auto& callbacks = schedule().callbacks;
  while (!schedule().queues.empty() || !callbacks.empty()) {
    readScript();
    advance();
    const auto due = std::find_if(callbacks.begin(), callbacks.end(), isDue);
    if (due == callbacks.end()) {
      lock.unlock();
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    } else {
      Callback callback = *due;
      callbacks.erase(due);
      const Status truth = std::min<Status>(callback.event->status, CL_COMPLETE);
      lock.unlock();
      callback.function(callback.event, callback.effects.count("report") ? callback.effects["report"] : truth,
                        callback.data);
    }
    lock.lock();
  }
  schedule().ticking = false;
}

void startTicking() {
  Schedule& all = schedule();
  if (all.ticking || (all.queues.empty() && all.callbacks.empty())) return;
  all.ticking = true;
  std::thread(tick).detach();
}

void await(Call& call, const std::vector<Object*>& events) {
  for (Object* event : events) flush(*event->parent);
  state().changed.wait(*call.lock, [&] { return std::all_of(events.begin(), events.end(), hasEnded); });
  require(std::none_of(events.begin(), events.end(), hasFailed),
          CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

}  // namespace

void flush(Object& queue) {
  const auto found = schedule().queues.find(&queue);
  if (found == schedule().queues.end()) return;
  for (Command& command : found->second) command.flushed = true;
  advance();
  startTicking();
}

void enqueue(Call& call, bool blocking, std::function<void()> action) {
  Object& queue = call.object(0, Type::Queue);
  auto after = call.objects(call.waitAt, Type::Event);
  auto** out = call.pointer<Object*>(call.waitAt + 2);
  Object* event;
  if (out) {
    event = &create(Type::Event, &queue,
                    {{CL_EVENT_COMMAND_QUEUE, pack(&queue)}, {CL_EVENT_CONTEXT, pack(queue.parent)}});
    stamp(*event, CL_PROFILING_COMMAND_QUEUED);
    stamp(*event, CL_PROFILING_COMMAND_SUBMIT);
    *out = event;
  } else {
    // Nobody sees this event, so it is not counted, and it ends with its command.
    auto unseen = std::make_shared<Object>();
    unseen->references = 0;
    unseen->parent = &queue;
    event = unseen.get();
    action = [unseen, action] { action ? action() : void(); };
  }
  const auto keepEvent = blocking ? action : nullptr;
  schedule().queues[&queue].push_back(
      {event, std::move(after), std::move(action), call.effects, state().resumes});
  if (blocking) await(call, {event});
}

void addEventHandlers(Handlers& on) {
  on["clEnqueueMarkerWithWaitList"] = on["clEnqueueBarrierWithWaitList"] = [](Call& call) { enqueue(call); };
  on["clFlush"] = [](Call& call) { flush(call.object(0, Type::Queue)); };
  on["clFinish"] = [](Call& call) {
    Object& queue = call.object(0, Type::Queue);
    flush(queue);
    state().changed.wait(*call.lock, [&] { return !schedule().queues.count(&queue); });
  };
  on["clWaitForEvents"] = [](Call& call) { await(call, call.objects(0, Type::Event)); };
  on["clGetEventProfilingInfo"] = [](Call& call) {
    Object& event = call.object(0, Type::Event);
    const bool profiled = event.parent->get<uint64_t>(CL_QUEUE_PROPERTIES) & CL_QUEUE_PROFILING_ENABLE;
    require(profiled && event.status == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE);
    call.answer(1, event.info);
  };
  on["clSetEventCallback"] = [](Call& call) {
    Object& event = call.object(0, Type::Event);
    if (call.effects.count("lose")) return;
    schedule().callbacks.push_back(
        {&event, reinterpret_cast<decltype(Callback::function)>(call[2]), call.pointer(3), call.effects});
    startTicking();
  };
}

}  // namespace scripted
