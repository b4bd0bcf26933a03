// Streams, events, and host functions in a stream.

#include "checker/runtime/runtime.hpp"

namespace lockstep::checker {
namespace {

/// The latest recording of an event.
struct Recording {
  std::shared_ptr<Streams::Task> task;
  std::shared_ptr<double> seconds;
};

std::map<hipEvent_t, Recording>& events() {
  static auto& all = *new std::map<hipEvent_t, Recording>;
  return all;
}

Recording& recording_of(hipEvent_t event) {
  require(events().contains(event), hipErrorInvalidHandle);
  return events().at(event);
}

}  // namespace
}  // namespace lockstep::checker

using namespace lockstep::checker;

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return answer([&](Runtime& runtime) {
    give(stream, const_cast<void*>(runtime.streams.create((flags & hipStreamNonBlocking) == 0)));
  });
}
hipError_t hipStreamCreate(hipStream_t* stream) { return hipStreamCreateWithFlags(stream, 0); }
hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int) {
  return hipStreamCreateWithFlags(stream, flags);
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  return answer([&](Runtime& runtime) {
    give(flags, runtime.streams.blocks(runtime.stream_of(stream)) ? hipStreamDefault
                                                                  : hipStreamNonBlocking);
  });
}
hipError_t hipStreamGetPriority(hipStream_t, int* priority) {
  return answer([&](Runtime&) { give(priority, 0); });
}
hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  for (int* priority : {least, greatest}) {
    if (priority != nullptr) *priority = 0;
  }
  return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return answer([&](Runtime& runtime) {
    require(stream != nullptr && runtime.streams.has(stream), hipErrorInvalidHandle);
    runtime.streams.destroy(stream);
  });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return answer([&](Runtime& runtime) { runtime.streams.finish(runtime.stream_of(stream)); });
}
hipError_t hipStreamQuery(hipStream_t stream) { return hipStreamSynchronize(stream); }
hipError_t hipDeviceSynchronize() {
  return answer([](Runtime& runtime) { runtime.streams.finish_all(); });
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned) {
  return answer([&](Runtime& runtime) {
    runtime.streams.enqueue(
        runtime.stream_of(stream), [] {}, recording_of(event).task);
  });
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  return answer([&](Runtime& runtime) {
    runtime.streams.enqueue(runtime.stream_of(stream), [=] { function(data); });
  });
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t function, void* data,
                                unsigned) {
  return answer([&](Runtime& runtime) {
    runtime.streams.enqueue(runtime.stream_of(stream), [=] { function(stream, hipSuccess, data); });
  });
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned) {
  return answer([&](Runtime&) {
    static std::uintptr_t made = 0;
    give(event, reinterpret_cast<hipEvent_t>(++made));  // NOLINT(performance-no-int-to-ptr)
    events()[*event] = {};
  });
}
hipError_t hipEventCreate(hipEvent_t* event) { return hipEventCreateWithFlags(event, 0); }

hipError_t hipEventDestroy(hipEvent_t event) {
  return answer([&](Runtime&) { require(events().erase(event) == 1, hipErrorInvalidHandle); });
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return answer([&](Runtime& runtime) {
    Recording& recording = recording_of(event);
    const auto seconds = std::make_shared<double>();
    recording = {
        runtime.streams.enqueue(runtime.stream_of(stream),
                                [seconds, &runtime] { *seconds = runtime.clock.seconds(); }),
        seconds};
  });
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  return answer([&](Runtime& runtime) { runtime.streams.finish(recording_of(event).task); });
}
hipError_t hipEventQuery(hipEvent_t event) { return hipEventSynchronize(event); }

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  return answer([&](Runtime& runtime) {
    const Recording first = recording_of(start);
    const Recording second = recording_of(stop);
    require(first.task && second.task, hipErrorInvalidHandle);
    runtime.streams.finish(first.task);
    runtime.streams.finish(second.task);
    give(milliseconds, 1000 * (*second.seconds - *first.seconds));
  });
}
