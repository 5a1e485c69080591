#pragma once

namespace vmscope::os {

/// Has the next 64 MiB of our heap use huge pages, where the kernel allows that. The recorder wakes with a
/// cold TLB and follows pointers all over its heap; in a virtual machine this saves a tenth of its time.
void prefer_huge_pages();

}  // namespace vmscope::os
