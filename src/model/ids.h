#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace vmscope::model {

// Ids are dense, start at 0 and mean something only within one Profile.
enum class FunctionId : uint32_t {};
enum class FrameId : uint32_t {};
enum class StackId : uint32_t {};
enum class ThreadId : uint32_t {};
enum class JavaMethodId : uint32_t {};
enum class CompilationId : uint32_t {};

template <typename Id>
constexpr uint32_t index(Id id) {
  return static_cast<uint32_t>(id);
}

/// Rows that are looked up by a typed id.
template <typename Id, typename Row>
class Table {
 public:
  Table() = default;
  explicit Table(size_t size, const Row& row = {}) : rows_(size, row) {}

  Id add(Row row) {
    rows_.push_back(std::move(row));
    return Id(rows_.size() - 1);
  }
  Row& operator[](Id id) { return rows_[index(id)]; }
  const Row& operator[](Id id) const { return rows_[index(id)]; }
  size_t size() const { return rows_.size(); }
  auto begin() const { return rows_.begin(); }
  auto end() const { return rows_.end(); }

 private:
  std::vector<Row> rows_;
};

}  // namespace vmscope::model
