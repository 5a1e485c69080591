# The agent needs a JDK's headers.
find_program(JAVAC javac REQUIRED)

# Defines TARGET, which compiles the other arguments into the folder CLASSES, for the oldest supported JDK.
function(vmscope_java_classes target classes)
  add_custom_command(OUTPUT ${classes}.stamp
    COMMAND ${JAVAC} --release 8 -g -Xlint:-options -d ${classes} ${ARGN}
    COMMAND ${CMAKE_COMMAND} -E touch ${classes}.stamp
    DEPENDS ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Compiling Java for ${target}"
    VERBATIM)
  add_custom_target(${target} DEPENDS ${classes}.stamp)
endfunction()

# Defines TARGET, a library for Java programs to load, against the headers of the JDK that `javac` belongs to.
function(vmscope_jni_library target)
  file(REAL_PATH ${JAVAC} javac)
  cmake_path(GET javac PARENT_PATH jdk_bin)
  add_library(${target} MODULE ${ARGN})
  target_include_directories(${target} SYSTEM PRIVATE ${jdk_bin}/../include ${jdk_bin}/../include/linux)
endfunction()
