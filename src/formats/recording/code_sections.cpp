#include "formats/recording/code_sections.h"

#include <algorithm>

#include "formats/recording/rows.h"

namespace vmscope::formats::recording {

using namespace model;

// Each row's fields, in the order of docs/recording-format.md.

auto fields(Layout /*tag*/, Of<LineTable::Start> auto& row) {
  return std::tie(row.bci, row.line);
}
auto fields(Layout /*tag*/, Of<JavaMethod> auto& row) {
  return std::tie(row.function, row.descriptor, row.bytecode_size, row.is_native, row.lines.starts);
}
auto fields(Layout /*tag*/, Of<Compilation::Scope> auto& row) {
  return std::tie(row.method, row.caller, row.bci);
}
auto fields(Layout /*tag*/, Of<Compilation> auto& row) {
  return std::tie(row.compile_id, row.tier, row.osr_bci, row.is_precise, row.start, row.size, row.created,
                  row.scopes);
}
auto fields(Layout /*tag*/, Of<CodeEnding> auto& row) {
  return std::tie(row.compilation, row.kind, row.time);
}
auto fields(Layout /*tag*/, Of<Stub> auto& row) {
  return std::tie(row.name, row.start, row.size, row.created);
}
auto fields(Layout /*tag*/, Of<StubEnding> auto& row) {
  return std::tie(row.stub, row.time);
}
auto fields(Layout /*tag*/, Of<MachineCode::Position> auto& row) {
  return std::tie(row.end, row.scope, row.bci, row.bytecode);
}
auto fields(Layout /*tag*/, Of<MachineCode::Mark> auto& row) {
  return std::tie(row.offset, row.kind, row.name);
}
auto fields(Layout /*tag*/, Of<MachineCode> auto& row) {
  return std::tie(row.compilation, row.constants, row.bytes, row.verified_entry, row.osr_entry,
                  row.frame_complete, row.stubs, row.exception_handler, row.deopt_handler, row.frame_size,
                  row.positions, row.marks);
}
auto fields(Layout /*tag*/, Of<TrapCount> auto& row) {
  return std::tie(row.method, row.reason, row.count, row.time);
}
auto fields(Layout /*tag*/, Of<InlineDecision> auto& row) {
  return std::tie(row.compile_id, row.caller, row.bci, row.callee, row.message);
}
auto fields(Layout /*tag*/, Of<CodeHeapUse> auto& row) {
  return std::tie(row.name, row.used, row.capacity);
}
auto fields(Layout /*tag*/, Of<JitSetup> auto& row) {
  return std::tie(row.collector, row.feature_version, row.compressed_references, row.compressed_classes,
                  row.compact_headers, row.array_length_offset, row.tlab_top_offset, row.tlab_end_offset,
                  row.max_inline_size, row.freq_inline_size, row.inline_small_code, row.max_inline_level,
                  row.c1_max_inline_size, row.trap_reasons);
}

namespace {

/// What a section replaces, and what it adds to.
auto code_state_of(auto& code) {
  return std::tie(code.setup, code.heaps, code.missed_compilations);
}
auto code_lists_of(auto& code) {
  return std::tie(code.methods, code.compilations, code.endings, code.stubs, code.stub_endings,
                  code.machine_code, code.traps, code.decisions);
}

/// Checks the rows of `added`, which may refer to those of `earlier` and to each other.
class Checker {
 public:
  Checker(const Profile& profile, const CodeMap& added)
      : profile_(profile), earlier_(profile.code), added_(added) {}

  void check() const {
    require(added_.setup.has_value(), "code without its setup");
    for (const JavaMethod& method : added_.methods)
      require_row(index(method.function), profile_.frames.function_count());
    for (const Compilation& compilation : added_.compilations) check(compilation);
    for (const CodeEnding& ending : added_.endings) {
      compilation(ending.compilation);
      require(ending.kind <= CodeEnding::Kind::kFreed, "a value out of range");
    }
    for (const StubEnding& ending : added_.stub_endings)
      require_row(ending.stub, earlier_.stubs.size() + added_.stubs.size());
    for (const MachineCode& code : added_.machine_code) check(code);
    for (const TrapCount& traps : added_.traps) {
      require_method(traps.method);
      require_row(traps.reason, added_.setup->trap_reasons.size());
    }
  }

 private:
  void require_method(JavaMethodId id) const {
    require_row(index(id), earlier_.methods.size() + added_.methods.size());
  }

  const Compilation& compilation(CompilationId id) const {
    const size_t before = earlier_.compilations.size();
    require_row(index(id), before + added_.compilations.size());
    return index(id) < before ? earlier_[id] : added_.compilations[index(id) - before];
  }

  void check(const Compilation& compilation) const {
    require(!compilation.scopes.empty() && compilation.tier <= Compilation::kTopTier, "a value out of range");
    for (size_t i = 0; i < compilation.scopes.size(); ++i) {
      require_method(compilation.scopes[i].method);
      require_row(compilation.scopes[i].caller, std::max<size_t>(i, 1));
    }
  }

  void check(const MachineCode& code) const {
    const Compilation& owner = compilation(code.compilation);
    require(code.bytes.size() == owner.size &&
                std::ranges::is_sorted(code.positions, {}, &MachineCode::Position::end) &&
                std::ranges::is_sorted(code.marks, {}, &MachineCode::Mark::offset),
            "machine code that does not fit its tables");
    for (const MachineCode::Position& position : code.positions)
      require_row(position.scope, owner.scopes.size());
    for (const MachineCode::Mark& mark : code.marks)
      require(mark.kind <= MachineCode::Mark::kLastKind, "a value out of range");
  }

  const Profile& profile_;
  const CodeMap& earlier_;
  const CodeMap& added_;
};

}  // namespace

Encoder CodeEncoder::encode(CodeMap& code) {
  Encoder body;
  if (!code.setup || code == written_) return body;
  const bool is_first = !written_.setup;
  code_state_of(written_) = code_state_of(code);
  if (!is_first) code.setup.reset();
  put(body, code_state_of(code));
  put(body, code_lists_of(code));
  code = written_;
  return body;
}

void decode_code(Decoder& body, Profile& profile) {
  CodeMap& code = profile.code;
  CodeMap added;
  take(body, code_state_of(added));
  take(body, code_lists_of(added));
  if (code.setup) added.setup = code.setup;
  Checker(profile, added).check();
  code_state_of(code) = code_state_of(added);
  append_all(code_lists_of(code), code_lists_of(added));
}

Encoder encode_places(std::span<const CpuSample> samples) {
  Encoder body;
  Encoder compilations;
  Encoder offsets;
  for (const CpuSample& sample : samples) {
    compilations.number(sample.place ? uint64_t{index(sample.place.compilation)} + 1 : 0);
    if (sample.place) offsets.number(sample.place.offset);
  }
  if (offsets.empty()) return body;
  body.column(compilations);
  body.column(offsets);
  return body;
}

void decode_places(Decoder& body, const CodeMap& code, std::span<CpuSample> samples) {
  Decoder compilations = body.column();
  Decoder offsets = body.column();
  for (CpuSample& sample : samples) {
    const auto number = static_cast<uint32_t>(compilations.number_below(code.compilations.size() + 1));
    if (number == 0) continue;
    const CompilationId id{number - 1};
    sample.place = {id, static_cast<uint32_t>(offsets.number_below(code[id].size))};
  }
}

}  // namespace vmscope::formats::recording
