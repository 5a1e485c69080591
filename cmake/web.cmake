# Bundles web/ with esbuild, for src/views/page.cpp to embed.
find_program(NPM npm REQUIRED)

set(web ${PROJECT_SOURCE_DIR}/web)
set(bundle ${PROJECT_BINARY_DIR}/web)

# All build folders share web/node_modules, so a build rule would install it again for each of them.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web}/package-lock.json)
if(${web}/package-lock.json IS_NEWER_THAN ${web}/node_modules/.package-lock.json)
  message(STATUS "Installing the npm packages of web/")
  execute_process(COMMAND ${NPM} ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
    WORKING_DIRECTORY ${web} COMMAND_ERROR_IS_FATAL ANY)
endif()

file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/*)
add_custom_command(OUTPUT ${bundle}/main.js ${bundle}/main.css
  COMMAND ${NPM} run --silent bundle -- --outdir=${bundle}
  DEPENDS ${web_sources} ${web}/package.json ${web}/package-lock.json ${web}/tsconfig.json
  WORKING_DIRECTORY ${web}
  COMMENT "Bundling the report page"
  VERBATIM)

set_source_files_properties(${PROJECT_SOURCE_DIR}/src/views/page.cpp PROPERTIES
  OBJECT_DEPENDS "${bundle}/main.js;${bundle}/main.css"
  COMPILE_DEFINITIONS VMSCOPE_WEB_BUNDLE="${bundle}")
