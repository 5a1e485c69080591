#pragma once

#include "views/assembly/source_lines.h"
#include "views/lines.h"

namespace vmscope::views {

/// Writes the table of a listing's instructions and data.
class AssemblyRows {
 public:
  /// All must outlive it.
  AssemblyRows(const analysis::CodeIndex& index, const analysis::Listing& listing, const SourceLines& source,
               const Terminal& terminal, Lines& lines);

  /// The instructions and the data between them. With `is_whole`, also the data
  /// around.
  void add(const analysis::Listing::Region& region, bool is_whole);

 private:
  using Listing = analysis::Listing;

  bool fits(std::string_view left, std::string_view right) const;
  void add_data(const Listing::Data& data, std::string_view margin);
  void add_origin(const Listing::Instruction& instruction, std::string_view margin);
  void add_instruction(const Listing::Instruction& instruction, std::string_view margin,
                       std::string_view margin_below);

  const analysis::CodeIndex& index_;
  const Listing& listing_;
  const SourceLines& source_;
  const Terminal& terminal_;
  Lines& lines_;
  uint64_t start_;
  bool has_column_heads_ = false;
  size_t text_width_ = 0;
  const Listing::Origin* shown_chain_ = nullptr;
  const Listing::Origin* shown_bytecode_ = nullptr;
};

}  // namespace vmscope::views
