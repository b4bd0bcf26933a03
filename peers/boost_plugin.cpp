// Boost.Compute as a peer, on any OpenCL device. It allocates its own scratch and waits on the
// queue as it likes, and all of that is timed. Its programs are compiled during the checks, and
// cached.

#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/exclusive_scan.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>

#include <tuple>

#include "peers/domain.hpp"

namespace {

using namespace lockstep::plugin;
namespace compute = boost::compute;

template <class T>
class Algorithm : public Operation {
 public:
  explicit Algorithm(const Request& request)
      : request_(request), queue_(static_cast<cl_command_queue>(request.queue)) {}

  [[nodiscard]] bool synchronises() const override { return true; }
  /// It sorts by `<`.
  [[nodiscard]] bool takes_nan() const override { return request_.suite != "bucket_sort"; }

  void enqueue(const Arguments& arguments) override {
    const Memory& in = arguments.buffers.at("in");
    const Iterator first = begin_of(in, in_);
    const Iterator last = first + static_cast<std::ptrdiff_t>(in.count);
    const Iterator result = begin_of(arguments.buffers.at("out"), out_);
    if (request_.suite == "reduce") {
      compute::reduce(first, last, result, queue_);
    } else if (request_.suite == "bucket_sort") {
      compute::sort(result, compute::copy(first, last, result, queue_), queue_);
    } else if (request_.suite == "select") {
      const Iterator end =
          compute::copy_if(first, last, result, below(arguments.values.at("threshold")), queue_);
      const std::uint64_t matches = end.get_index() - result.get_index();
      const Memory& count = arguments.buffers.at("count");
      queue_.enqueue_write_buffer(compute::buffer(static_cast<cl_mem>(count.handle)),
                                  count.byte_offset, sizeof matches, &matches);
    } else if (request_.axes.at("mode") == "exclusive") {
      compute::exclusive_scan(first, last, result, queue_);
    } else {
      compute::inclusive_scan(first, last, result, queue_);
    }
  }

 private:
  using Iterator = compute::buffer_iterator<T>;

  /// Iterators do not own their buffers, so this does.
  struct Window {
    Memory memory{};
    compute::buffer buffer;
    size_t first = 0;
  };

  /// On a GPU, Boost.Compute 1.74's inclusive scan takes its output to begin its buffer. So it gets
  /// a buffer that begins there, wherever the offset allows one.
  Iterator begin_of(const Memory& memory, Window& window) const {
    const auto place = [](const Memory& of) {
      return std::tie(of.handle, of.byte_offset, of.count);
    };
    if (place(memory) != place(window.memory)) {
      window = {memory, compute::buffer(static_cast<cl_mem>(memory.handle)),
                memory.byte_offset / sizeof(T)};
      const auto bits =
          queue_.get_device().template get_info<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN);
      if (memory.count > 0 && 8 * memory.byte_offset % bits == 0) {
        window.buffer =
            window.buffer.create_subbuffer(0, memory.byte_offset, memory.count * sizeof(T));
        window.first = 0;
      }
    }
    return {window.buffer, window.first};
  }

  /// By its bits, since a float's literal would be rounded.
  static compute::function<bool(T)> below(std::uint64_t bits) {
    const std::string type = compute::type_name<T>();
    return compute::make_function_from_source<bool(T)>(
        "below", "bool below(" + type + " item) { return item < as_" + type + "(" +
                     std::to_string(bits) + "u); }");
  }

  Request request_;
  compute::command_queue queue_;
  Window in_;
  Window out_;
};

class BoostPlugin : public Plugin {
 public:
  [[nodiscard]] std::string name() const override { return "boost"; }
  [[nodiscard]] std::vector<Offer> offers() const override { return whole_array_offers(); }

  [[nodiscard]] std::string out_of_scope(const Request& request) const override {
    if (request.backend != "opencl") return "Boost.Compute runs on OpenCL devices";
    if (request.suite == "reduce" && request.axes.at("n") == "0")
      return "it gives no result for no items";
    return outside_plain_domain("the Boost.Compute peer", request);
  }

  [[nodiscard]] std::unique_ptr<Operation> prepare(const Request& request) const override {
    if (request.axes.at("type") == "f32") return std::make_unique<Algorithm<float>>(request);
    return std::make_unique<Algorithm<compute::uint_>>(request);
  }
};

}  // namespace

const Plugin* lockstep_plugin_v1() {
  static const BoostPlugin plugin;
  return &plugin;
}
