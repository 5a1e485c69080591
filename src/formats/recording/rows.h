#pragma once

// Plain structs as the format's primitives, so that one list of fields serves the writer and the reader.
// For a struct, declare `fields(Layout, row)` in this namespace: it returns a std::tie of the members.

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "formats/recording/bytes.h"
#include "os/clock.h"

namespace vmscope::formats::recording {

/// A Row, const or not.
template <typename Given, typename Row>
concept Of = std::same_as<std::remove_const_t<Given>, Row>;

template <typename Value, template <typename...> typename Template>
constexpr bool kIs = false;
template <template <typename...> typename Template, typename... Arguments>
constexpr bool kIs<Template<Arguments...>, Template> = true;

/// Has the declarations of `fields` found where `put` and `take` are instantiated.
struct Layout {};

template <typename Value>
void put(Encoder& out, const Value& value) {
  if constexpr (std::same_as<Value, Nanos>) {
    out.number(std::max<int64_t>(value.count(), 0));
  } else if constexpr (std::signed_integral<Value>) {
    out.signed_number(value);
  } else if constexpr (std::integral<Value> || std::is_enum_v<Value>) {
    out.number(static_cast<uint64_t>(value));
  } else if constexpr (std::same_as<Value, std::string>) {
    out.text(value);
  } else if constexpr (kIs<Value, std::optional>) {
    out.number(value ? 1 : 0);
    if (value) put(out, *value);
  } else if constexpr (kIs<Value, std::vector>) {
    out.number(value.size());
    for (const auto& item : value) put(out, item);
  } else if constexpr (kIs<Value, std::tuple>) {
    std::apply([&](const auto&... field) { (put(out, field), ...); }, value);
  } else {
    put(out, fields(Layout(), value));
  }
}

/// Throws Malformed for a number that does not fit its field.
template <typename Target>
void take(Decoder& in, Target&& value) {
  using Value = std::remove_reference_t<Target>;
  const auto narrow = [&](auto number) {
    value = static_cast<Value>(number);
    require(static_cast<decltype(number)>(value) == number, "a value out of range");
  };
  if constexpr (std::same_as<Value, Nanos>) {
    value = Nanos(in.number_below(kTimeLimit));
  } else if constexpr (std::signed_integral<Value>) {
    narrow(in.signed_number());
  } else if constexpr (std::integral<Value> || std::is_enum_v<Value>) {
    narrow(in.number());
  } else if constexpr (std::same_as<Value, std::string>) {
    value = in.text();
  } else if constexpr (kIs<Value, std::optional>) {
    if (in.number_below(2) != 0) take(in, value.emplace());
  } else if constexpr (kIs<Value, std::vector>) {
    constexpr uint64_t kMostReserved = 1 << 16;
    const uint64_t count = in.number();
    value.reserve(std::min(count, kMostReserved));
    while (value.size() < count) take(in, value.emplace_back());
  } else if constexpr (kIs<Value, std::tuple>) {
    std::apply([&](auto&... field) { (take(in, field), ...); }, value);
  } else {
    take(in, fields(Layout(), value));
  }
}

/// Moves the rows of each list of `more` to the end of the same list of `all`.
template <typename... Lists>
void append_all(std::tuple<Lists&...> all, std::tuple<Lists&...> more) {
  (std::ranges::move(std::get<Lists&>(more), std::back_inserter(std::get<Lists&>(all))), ...);
}

inline void require_row(size_t row, size_t count) {
  require(row < count, "a reference to a row that does not exist");
}

}  // namespace vmscope::formats::recording
