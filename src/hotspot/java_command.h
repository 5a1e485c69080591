#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "os/process.h"

namespace vmscope::hotspot {

/// Gives the content of an @argfile, or nothing if it is not to be had.
using ArgumentFileReader = std::function<std::optional<std::string>(const std::string& path)>;

/// The main class or module that the `java` launcher finds in `arguments`, or the file name of the jar or
/// source file. Nothing if there is none, or if an @argfile that might name it cannot be read: the next word
/// could then be an argument of the program.
std::optional<std::string> parse_java_program(const std::vector<std::string>& arguments,
                                              const ArgumentFileReader& read_argument_file);

/// The file name of the process's executable.
std::string executable_name(const os::Process& process);

/// What a JVM runs: as above for `java`, and else, or failing that, the launcher's own name.
std::string program_name(const os::Process& process, const std::vector<os::Mapping>& mappings);

}  // namespace vmscope::hotspot
