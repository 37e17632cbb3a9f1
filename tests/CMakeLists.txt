find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

# Each program holds the *_test.cpp of some FOLDERS, and is one CTest test for each case.
function(earshot_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "FOLDERS;LIBRARIES")
  list(TRANSFORM test_FOLDERS APPEND /*_test.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${test_FOLDERS})
  add_executable(${name} ${sources})
  earshot_configure(${name})
  target_compile_options(${name} PRIVATE -O1)
  target_link_libraries(${name} PRIVATE earshot_test_support ${test_LIBRARIES} GTest::gtest_main)
  gtest_discover_tests(${name} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120)
endfunction()

add_library(earshot_test_support STATIC support/support.cpp)
earshot_configure(earshot_test_support)
target_include_directories(earshot_test_support PUBLIC .)
target_compile_definitions(earshot_test_support PUBLIC EARSHOT_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(earshot_test_support PUBLIC earshot_scenes GTest::gmock)

earshot_test(core-tests FOLDERS core eval nn LIBRARIES earshot::nn PkgConfig::earshot_c_libraries)
set_source_files_properties(core/fft_test.cpp PROPERTIES COMPILE_DEFINITIONS EARSHOT_FFT_${EARSHOT_FFT})
earshot_test(enhance-tests FOLDERS enhance LIBRARIES earshot::enhance)
if(EARSHOT_SANITIZE)
  target_compile_definitions(enhance-tests PRIVATE EARSHOT_SANITIZED)
endif()
earshot_test(diarize-tests FOLDERS diarize pipeline LIBRARIES earshot::pipeline earshot::enhance earshot::nn)
earshot_test(speaker-tests FOLDERS speaker LIBRARIES earshot::speaker earshot::nn)
earshot_test(extract-tests FOLDERS extract LIBRARIES earshot::extract earshot::nn)

earshot_test(tool-tests FOLDERS apps LIBRARIES earshot::speaker nlohmann_json::nlohmann_json)
target_compile_definitions(tool-tests PRIVATE EARSHOT_BIN="${PROJECT_BINARY_DIR}/bin")
if(EARSHOT_SANITIZE)
  target_compile_definitions(tool-tests PRIVATE EARSHOT_SANITIZED)
endif()
add_dependencies(tool-tests
  earshot-enhance earshot-diarize earshot-embed earshot-extract earshot-calibrate earshot-score earshot-simulate earshot-demo)

# All that runs on several threads, so that the thread sanitizer needs no other program.
earshot_test(thread-tests FOLDERS threads LIBRARIES earshot_apps earshot::enhance)

add_library(earshot_parsers STATIC fuzz/parsers.cpp)
earshot_configure(earshot_parsers)
target_include_directories(earshot_parsers PUBLIC .)
target_link_libraries(earshot_parsers PUBLIC earshot_apps earshot::enhance earshot::eval)
earshot_test(parser-tests FOLDERS fuzz LIBRARIES earshot_parsers earshot::nn)
add_library(earshot_fuzzer OBJECT fuzz/fuzzer.cpp)
earshot_configure(earshot_fuzzer)
target_link_libraries(earshot_fuzzer PUBLIC earshot_parsers)
if(EARSHOT_SANITIZE MATCHES fuzzer)
  earshot_program(fuzz-parsers)
  target_link_libraries(fuzz-parsers PRIVATE earshot_fuzzer)
  target_link_options(fuzz-parsers PRIVATE -fsanitize=fuzzer)
endif()

add_subdirectory(bindings)

if(EARSHOT_LIBTORCH)
  earshot_test(train-tests FOLDERS train LIBRARIES earshot::train earshot::extract earshot::enhance earshot::nn earshot_libtorch)
endif()

# Instrumented libraries neither link into a plain program nor say anything about speed.
if(NOT EARSHOT_SANITIZE)
  add_test(NAME Package.Installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check installed ${PROJECT_BINARY_DIR})
  add_subdirectory(bench)
endif()
