# The browser tests are in web/test. This program writes the pages that they open.
add_executable(write_test_pages write_test_pages.cpp)
set_target_properties(write_test_pages PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(write_test_pages PRIVATE vmscope_views vmscope_test_support)

add_test(NAME Page.Write COMMAND write_test_pages)
add_test(NAME Page.InChromium COMMAND ${NPM} --prefix ${PROJECT_SOURCE_DIR}/web test)
set_tests_properties(Page.Write Page.InChromium PROPERTIES LABELS web TIMEOUT 180)
set_tests_properties(Page.Write PROPERTIES FIXTURES_SETUP pages)
set_tests_properties(Page.InChromium PROPERTIES FIXTURES_REQUIRED pages
  ENVIRONMENT VMSCOPE_TEST_PAGES=${CMAKE_CURRENT_BINARY_DIR}
  SKIP_REGULAR_EXPRESSION "no Chromium on PATH")
