#pragma once

#include "analysis/jit_report.h"
#include "views/wording.h"

// The words of `vmscope jit`. All results are printable.
namespace vmscope::views {

/// The code, the cache, where the samples fell, and how far positions can be trusted.
std::vector<Fact> jit_facts(const analysis::JitReport& report);

/// What it means that code is coarse, and the remedy. It ends a sentence.
constexpr std::string_view kCoarseCode =
    "code that has debug information at safepoints only, as it was compiled with no agent present. Its small "
    "inlined methods are not listed, and time within it may go to a neighbouring line or inlined method. "
    "`--recompile METHOD` mends that.";

/// `observed`, `inferred` or `unknown`
std::string_view evidence_name(const analysis::InlineReason& reason);
std::string reason_text(const analysis::JitReport::Call& call);

/// What the JVM's name for a trap's reason means; empty for a rare one.
std::string_view trap_meaning(std::string_view reason);

/// `in use`, `retired` or `freed`, at the end of the recording.
std::string state_text(const analysis::CodeIndex::Entry& entry);

}  // namespace vmscope::views
