#include "cli/commands.h"

int main(int argc, char** argv) {
  return vmscope::cli::run(argc, argv);
}
