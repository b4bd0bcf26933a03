#include "backends/opencl/describe_device.hpp"

#include "support/text.hpp"

namespace lockstep::opencl {
namespace {

// NVIDIA's own queries, which the Khronos headers leave out.
constexpr cl_device_info nvidia_bus = 0x4008;
constexpr cl_device_info nvidia_slot = 0x4009;
constexpr cl_device_info nvidia_domain = 0x400a;

DeviceQuery query_of(cl_device_id device) { return std::bind_front(clGetDeviceInfo, device); }

class Properties {
 public:
  explicit Properties(DeviceQuery device)
      : device_(std::move(device)), extensions_(split_words(text(CL_DEVICE_EXTENSIONS))) {}

  template <class Value>
  [[nodiscard]] Value get(cl_device_info name) const {
    return query<Value>(std::cref(device_), name);
  }
  [[nodiscard]] std::vector<size_t> sizes(cl_device_info name) const {
    return query_list<size_t>(std::cref(device_), name);
  }
  [[nodiscard]] std::string text(cl_device_info name) const {
    return std::string(trim(query_text(std::cref(device_), name)));
  }
  [[nodiscard]] bool answers(cl_device_info name) const {
    size_t bytes = 0;
    return device_(name, 0, nullptr, &bytes) == CL_SUCCESS;
  }
  [[nodiscard]] bool has(const char* extension) const { return contains(extensions_, extension); }

  [[nodiscard]] bool is_version_3() const {
    return text(CL_DEVICE_VERSION).starts_with("OpenCL 3");
  }
  [[nodiscard]] bool has_collectives() const {
    if (is_version_3()) {
      return get<cl_bool>(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT) == CL_TRUE;
    }
    return text(CL_DEVICE_OPENCL_C_VERSION).starts_with("OpenCL C 2");
  }

 private:
  DeviceQuery device_;
  std::vector<std::string> extensions_;
};

/// The width that kernels can count on for shuffles, or 0.
u64 native_wave_width(const Properties& device) {
  if (device.has("cl_nv_device_attribute_query"))
    return device.get<cl_uint>(CL_DEVICE_WARP_SIZE_NV);
  // ROCm has no shuffle extension, so there vendor.cl uses its compiler's built-in function.
  if (device.has("cl_amd_device_attribute_query") && device.has("cl_khr_subgroups")) {
    return device.get<cl_uint>(CL_DEVICE_WAVEFRONT_WIDTH_AMD);
  }
  if (!device.has("cl_intel_subgroups") && !device.has("cl_khr_subgroup_shuffle")) return 0;
  if (device.has("cl_intel_required_subgroup_size")) {
    const auto widths = device.sizes(CL_DEVICE_SUB_GROUP_SIZES_INTEL);
    return contains(widths, size_t{16}) ? 16 : widths.at(0);
  }
  return 0;
}

/// ROCm gives the size that it prefers as the standard limit, and the real one under its own name.
u64 largest_group(const Properties& device) {
  constexpr cl_device_info amd_largest_group = 0x4031;
  const bool is_amd = device.has("cl_amd_device_attribute_query");
  return is_amd && device.answers(amd_largest_group)
             ? device.get<size_t>(amd_largest_group)
             : device.get<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
}

std::string pci_address(const Properties& device) {
  const auto format = [](unsigned domain, unsigned bus, unsigned slot, unsigned function) {
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, slot, function);
  };
  if (device.has("cl_khr_pci_bus_info")) {
    const auto pci = device.get<cl_device_pci_bus_info_khr>(CL_DEVICE_PCI_BUS_INFO_KHR);
    return format(pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function);
  }
  if (device.has("cl_nv_device_attribute_query")) {
    const auto slot = device.get<cl_uint>(nvidia_slot);
    return format(device.get<cl_uint>(nvidia_domain), device.get<cl_uint>(nvidia_bus), slot >> 3U,
                  slot & 7U);
  }
  if (device.has("cl_amd_device_attribute_query")) {
    // cl_device_topology_amd ends with the bus, device and function bytes. It has no domain.
    constexpr cl_device_info amd_topology = 0x4037;
    const auto topology = device.get<std::array<u8, 24>>(amd_topology);
    return fmt::format("{:02x}:{:02x}.{:x}", topology[21], topology[22], topology[23]);
  }
  return "";
}

std::string vendor_of(const Properties& device) {
  const std::string name = lower_case(device.text(CL_DEVICE_VENDOR));
  if (has_text(name, "nvidia")) return "nvidia";
  if (has_text(name, "amd") || has_text(name, "advanced micro")) return "amd";
  return has_text(name, "intel") ? "intel" : "other";
}

void describe_features(const Properties& device, DeviceInfo& info) {
  const auto offer = [&](const char* name, bool is_present) {
    if (is_present) info.features.emplace_back(name);
  };
  const u64 wave_width = native_wave_width(device);
  if (wave_width != 0) info.wave_width = wave_width;
  offer(feature::fp16, device.has("cl_khr_fp16"));
  offer(feature::fp64, device.has("cl_khr_fp64"));
  offer(feature::subgroups, wave_width != 0);
  offer(feature::builtin, device.has_collectives());
  offer(feature::atomics64,
        device.has("cl_khr_int64_base_atomics") && device.has("cl_khr_int64_extended_atomics"));

  const auto note_denormals = [&](ElementType type, cl_device_info config) {
    if ((device.get<cl_device_fp_config>(config) & CL_FP_DENORM) == 0) {
      info.flushes_denormals.push_back(type);
    }
  };
  note_denormals(ElementType::f32, CL_DEVICE_SINGLE_FP_CONFIG);
  if (info.has(feature::fp16)) note_denormals(ElementType::f16, CL_DEVICE_HALF_FP_CONFIG);
  if (info.has(feature::fp64)) note_denormals(ElementType::f64, CL_DEVICE_DOUBLE_FP_CONFIG);
}

}  // namespace

DeviceInfo describe_device(cl_device_id device) {
  auto* platform = query<cl_platform_id>(query_of(device), cl_device_info{CL_DEVICE_PLATFORM});
  return describe_device(query_of(device), query_text(clGetPlatformInfo, platform,
                                                      cl_platform_info{CL_PLATFORM_NAME}));
}

DeviceInfo describe_device(const DeviceQuery& properties, const std::string& platform) {
  const Properties device(properties);
  DeviceInfo info;
  info.name = device.text(CL_DEVICE_NAME);
  info.platform = platform;
  info.vendor = vendor_of(device);
  info.driver = device.text(CL_DRIVER_VERSION);
  info.language = Language::opencl;
  const bool is_cpu = (device.get<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  info.kind = is_cpu ? DeviceKind::cpu : DeviceKind::gpu;
  if (info.platform == "Oclgrind") {
    info.kind = DeviceKind::checker;
    info.orders_groups = false;
    info.as_written_option = "-cl-opt-disable";
  }
  // ROCm names a device by its gfx id, and has the product's name under a query of its own.
  constexpr cl_device_info amd_board_name = 0x4038;
  if (device.has("cl_amd_device_attribute_query") && device.answers(amd_board_name)) {
    info.architecture = info.name;
    if (const std::string board = device.text(amd_board_name); !board.empty()) info.name = board;
  }
  if (info.kind == DeviceKind::gpu) info.pci = pci_address(device);
  if (device.has("cl_nv_device_attribute_query")) {
    info.architecture =
        fmt::format("sm_{}{}", device.get<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
                    device.get<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
  }

  info.compute_units = device.get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
  info.max_group_size = largest_group(device);
  const auto extent = device.sizes(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  info.max_group_extent = {extent.at(0), extent.at(1), extent.at(2)};
  info.local_bytes = device.get<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  info.memory_bytes = device.get<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_buffer_bytes = device.get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.view_alignment = device.get<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  describe_features(device, info);
  return info;
}

std::string language_option(cl_device_id id) {
  const Properties device(query_of(id));
  if (!device.has_collectives() && !device.has("cl_khr_subgroups")) return "";
  return device.is_version_3() ? "-cl-std=CL3.0" : "-cl-std=CL2.0";
}

}  // namespace lockstep::opencl
