#pragma once

namespace vmscope::bench {

/// The least that a way of sampling can cost: its interrupt or signal, with no work done.
enum class Floor { kPerfAlone, kPerfAndSignal, kTimerAndSignal };

}  // namespace vmscope::bench
