#include "contracts/contract.hpp"

#include <fmt/format.h>

#include <cmath>

#include "suites/kit/expression.hpp"
#include "support/text.hpp"

namespace lockstep {
namespace {

/// Only numbers such as 0.5, -1 and 1e-5 are left to `parse_number`.
bool is_meant_as_count(const std::string& word) {
  const bool starts_with_digit = is_digits(word.substr(0, 1)) || word.starts_with('[');
  const bool has_count_signs =
      word.find_first_of("^:,") != std::string::npos || has_text(word, "..");
  const bool has_unit = starts_with_digit && is_digits(word.substr(0, word.size() - 1)) &&
                        has_text("kmgKMG", word.substr(word.size() - 1));
  return is_digits(word) || has_unit || (starts_with_digit && has_count_signs);
}

Axis axis_for(const std::string& name, const std::vector<std::string>& values) {
  if (std::ranges::all_of(values, is_digits))
    return Axis::of_counts(name, "a count", std::stoull(values.at(0)), 0, u64{1} << 59U);
  if (std::ranges::all_of(values, [](const auto& one) { return parse_number(one).has_value(); }))
    return {name, "a number", Axis::Kind::number, {}, values.at(0)};
  return Axis::of_words(name, "a choice", values);
}

class ContractReader {
 public:
  ContractReader(JsonView json, fs::path folder)
      : json_(std::move(json)), folder_(std::move(folder)) {}

  Contract read() {
    if (json_.find("schema")) json_.require_schema(1);
    json_.allow_keys({"$schema", "schema", "name", "axes", "where", "bench", "inputs", "outputs",
                      "generator", "reference", "bytes", "flops"});
    result_.name = json_["name"].text();
    if (result_.name.empty() || result_.name.find_first_of("/=,*? \t\n") != std::string::npos)
      json_["name"].fail("expected a name with no blank and none of / = , * ?");
    read_axes();
    for (const auto& [name, entry] : json_.members_of("inputs"))
      result_.inputs.push_back(read_buffer(name, entry, "range"));
    for (const auto& [name, entry] : json_["outputs"].members()) read_output(name, entry);
    if (result_.outputs.empty()) json_["outputs"].fail("expected at least one output");
    result_.generator = read_function("generator");
    result_.reference = read_function("reference");
    if (const auto bytes = json_.find("bytes")) result_.bytes = expression(*bytes);
    if (const auto flops = json_.find("flops")) result_.flops = expression(*flops);
    return result_;
  }

 private:
  [[nodiscard]] std::string expression(const JsonView& value) const {
    value.parsed([&](const std::string& text) { check_syntax(text, sample_); });
    return value.word();
  }

  void read_axes() {
    for (const auto& [name, list] : json_.members_of("axes")) {
      if (name == "where") continue;
      if (contains(std::array{"wg", "impl", "data", "rng", "seed"}, name))
        list.fail("Lockstep uses this name itself; choose another");
      result_.axes.push_back({name, read_axis_values(name, list)});
      sample_.set(name, result_.axes.back().values.front());
    }
    result_.bench = result_.axes;
    for (const auto& [name, list] : json_.members_of("bench")) {
      const auto axis = std::ranges::find(result_.bench, name, &AxisList::axis);
      if (axis == result_.bench.end()) list.fail("expected a name from \"axes\"");
      const bool has_counts = std::ranges::all_of(axis->values, is_digits);
      axis->values = read_axis_values(name, list);
      if (has_counts && !std::ranges::all_of(axis->values, is_digits))
        list.fail("expected counts, as under \"axes\"");
    }
    const auto axes = json_.find("axes");
    for (const auto& where : {json_.find("where"), axes ? axes->find("where") : std::nullopt}) {
      if (!where) continue;
      if (!result_.where.empty()) where->fail("\"where\" is given twice");
      result_.where = expression(*where);
    }
  }

  /// Each type that `name` may stand for.
  [[nodiscard]] std::vector<ElementType> types_of(const JsonView& name) const {
    return name.parsed([&](const std::string& word) {
      if (!sample_.has(word)) return std::vector{parse_element_type(word)};
      std::vector<ElementType> types;
      for (const auto* lists : {&result_.axes, &result_.bench}) {
        for (const auto& value : std::ranges::find(*lists, word, &AxisList::axis)->values)
          types.push_back(parse_element_type(value));
      }
      return types;
    });
  }

  [[nodiscard]] ContractBuffer read_buffer(const std::string& name, const JsonView& entry,
                                           const std::string& own_key) const {
    entry.allow_keys({"type", "shape", own_key});
    if (!is_identifier(name) || sample_.has(name) || name == "rng")
      entry.fail("expected a name as in C, which is not that of an axis or rng");
    const auto types = types_of(entry["type"]);
    ContractBuffer buffer{name, entry["type"].word(), {}};
    for (const JsonView& size : entry["shape"].items()) buffer.shape.push_back(expression(size));
    if (const auto range = entry.find("range")) {
      std::vector<long double> ends;
      for (const JsonView& end : range->items())
        ends.push_back(parse_number(end.word()).value_or(NAN));
      if (ends.size() != 2 || !std::isfinite(ends[1] - ends[0]) || ends[0] > ends[1])
        range->fail("expected two finite numbers, the lower first");
      for (const ElementType type : types) {
        const long double least = is_float(type) ? ends[0] : std::ceil(ends[0]);
        const long double most = is_float(type) ? ends[1] : std::floor(ends[1]);
        if (least > most || !fit_scalar(type, least) || !fit_scalar(type, most))
          range->fail("it does not fit " + name_of(type));
      }
      buffer.range = {ends[0], ends[1]};
    }
    if (const auto tolerance = entry.find("tolerance")) {
      if (!(tolerance->number() >= 0)) tolerance->fail("expected a share, such as 1e-3");
      if (std::ranges::none_of(types, is_float)) tolerance->fail("integers are always exact");
      buffer.tolerance = tolerance->number();
    }
    return buffer;
  }

  void read_output(const std::string& name, const JsonView& entry) {
    const ContractBuffer& output =
        result_.outputs.emplace_back(read_buffer(name, entry, "tolerance"));
    const ContractBuffer* input = result_.find_input(name);
    if (input != nullptr && (input->type != output.type || input->shape != output.shape))
      entry.fail("it is updated in place, so it needs the same type and shape as under \"inputs\"");
  }

  [[nodiscard]] HostFunction::Argument read_argument(const JsonView& argument,
                                                     const std::string& role) const {
    if (!argument.is_object()) {
      auto names = result_.buffer_names();
      if (role == "generator") names.resize(result_.inputs.size());
      if (!contains(names, argument.word()))
        argument.fail(fmt::format(R"(expected one of {}, or a typed value such as {{"i32": "n"}})",
                                  join(names, ", ")));
      return {"", argument.word()};
    }
    const auto members = argument.members();
    if (members.size() != 1) argument.fail(R"(expected one key, such as {"i32": "n"})");
    const std::string& type = members[0].first;
    members[0].second.parsed([&](const std::string& text) {
      static_cast<void>(sample_.type_named(type));
      if (!is_plain_number(text, sample_))
        check_syntax(text, role == "generator" ? sample_.with("seed", "1") : sample_);
    });
    return {type, members[0].second.word()};
  }

  [[nodiscard]] std::optional<HostFunction> read_function(const std::string& role) const {
    const auto entry = json_.find(role);
    if (!entry) return std::nullopt;
    entry->allow_keys({"source", "function", "args"});
    const JsonView source = (*entry)["source"];
    HostFunction function{role, fs::absolute(folder_ / source.text()).lexically_normal(),
                          (*entry)["function"].text()};
    if (!contains(std::array{".py", ".c", ".cpp", ".cc", ".cxx"}, function.source.extension()))
      source.fail("expected a .py, .c or .cpp file");
    source.explained([&] { read_file(function.source, JsonView::largest_written_file); });
    if (function.is_python()) {
      if (const auto arguments = entry->find("args"))
        arguments->fail("a Python function gets its arguments by the names of its parameters");
      return function;
    }
    if (!is_identifier(function.name)) (*entry)["function"].fail("expected a name as in C");
    for (const JsonView& argument : (*entry)["args"].items())
      function.arguments.push_back(read_argument(argument, role));
    for (const ContractBuffer& output : result_.outputs) {
      if (role == "reference" &&
          !contains(function.arguments, HostFunction::Argument{"", output.name}))
        (*entry)["args"].fail("expected every output, and " + output.name + " is missing");
    }
    return function;
  }

  JsonView json_;
  fs::path folder_;
  Contract result_;
  Case sample_;  ///< with the first value of each axis
};

}  // namespace

u64 ArraySpec::count() const {
  u64 items = 1;
  for (const u64 size : shape) items = saturating_multiply(items, size);
  return items;
}

ArraySpec ContractBuffer::in(const Case& subject) const {
  ArraySpec spec{name, subject.type_named(type), {}};
  for (const std::string& size : shape) spec.shape.push_back(evaluate(size, subject));
  return spec;
}

const ContractBuffer* Contract::find_input(const std::string& wanted) const {
  const auto found = std::ranges::find(inputs, wanted, &ContractBuffer::name);
  return found == inputs.end() ? nullptr : &*found;
}

std::vector<std::string> Contract::buffer_names() const {
  std::vector<std::string> names;
  for (const auto* buffers : {&inputs, &outputs}) {
    for (const ContractBuffer& buffer : *buffers) {
      if (!contains(names, buffer.name)) names.push_back(buffer.name);
    }
  }
  return names;
}

bool Contract::is_size(const std::string& axis) const {
  const auto has_axis = [&](const ContractBuffer& buffer) {
    return mentions(join(buffer.shape, " "), axis);
  };
  return std::ranges::any_of(inputs, has_axis) || std::ranges::any_of(outputs, has_axis);
}

std::vector<Axis> Contract::make_axes() const {
  std::vector<Axis> made;
  for (size_t index = 0; index < axes.size(); ++index) {
    const std::string& axis = axes[index].axis;
    std::vector<std::string> values = axes[index].values;
    const auto accept = [&](const std::string& value) {
      if (!contains(values, value)) values.push_back(value);
    };
    std::ranges::for_each(bench[index].values, accept);
    const bool is_type = std::ranges::count(inputs, axis, &ContractBuffer::type) +
                             std::ranges::count(outputs, axis, &ContractBuffer::type) >
                         0;
    if (is_type) {
      for (u8 type = 0; type <= static_cast<u8>(ElementType::bf16); ++type)
        accept(name_of(static_cast<ElementType>(type)));
    }
    if (values[0] == "true" || values[0] == "false") accept(values[0] == "true" ? "false" : "true");
    Axis& added = made.emplace_back(axis_for(axis, values));
    // A size that only ever has one value is a constant of the operation, such as 3 channels.
    added.is_listed_only = !is_size(axis) || values.size() == 1;
    // Such an axis may also take a number that is no count, as alpha=0.5 beside 1 and 2.
    if (added.kind == Axis::Kind::count && !is_size(axis)) added.kind = Axis::Kind::amount;
    added.help = "by default " + join(axes[index].values, ",");
    if (bench[index] != axes[index]) added.help += "; for bench " + join(bench[index].values, ",");
  }
  const auto is_free = [](const Axis& axis) { return !axis.is_listed_only; };
  if (std::ranges::none_of(made, is_free)) {
    for (Axis& axis : made) axis.is_listed_only = axis.kind != Axis::Kind::count;
  }
  return made;
}

std::vector<std::string> read_axis_values(const std::string& name, const JsonView& list) {
  if (!is_identifier(name)) list.fail("expected a name as in C");
  const auto words = list.words();
  if (words.empty()) list.fail("expected at least one value");
  std::vector<std::string> values;
  for (const std::string& word : words) {
    if (word == "edges" && name == "n") {
      std::ranges::move(edge_sizes({}), std::back_inserter(values));
      continue;
    }
    if (is_meant_as_count(word)) {
      std::ranges::move(list.explained([&] {
        return Axis::of_counts(name, "", 0, 0, u64{1} << 59U).parse(word);
      }),
                        std::back_inserter(values));
      continue;
    }
    for (const std::string& item : split(word, ',')) {
      const std::string value(trim(item));
      if (value.empty() || value == "auto" || value.find_first_of("/=[]") != std::string::npos)
        list.fail(
            fmt::format("'{}' cannot be a value: it is empty, auto, or holds / = [ ]", value));
      values.push_back(parse_number(value) ? lower_case(value) : value);
    }
  }
  return values;
}

Contract read_contract(const JsonView& json, const fs::path& folder) {
  return ContractReader(json, folder).read();
}

}  // namespace lockstep
