find_package(GTest REQUIRED CONFIG)
find_package(benchmark REQUIRED)
include(GoogleTest)

# Each program holds the tests of some modules, and is one CTest test for each case.
function(earshot_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  earshot_configure(${name})
  target_compile_options(${name} PRIVATE -O1)
  target_link_libraries(${name} PRIVATE earshot_test_support ${test_LIBRARIES} GTest::gtest_main)
  gtest_discover_tests(${name} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120)
endfunction()

add_library(earshot_test_support STATIC support/support.cpp)
earshot_configure(earshot_test_support)
target_include_directories(earshot_test_support PUBLIC .)
target_link_libraries(earshot_test_support PUBLIC earshot_scenes GTest::gmock)

earshot_test(core-tests
  SOURCES core/audio_file_test.cpp core/signal_test.cpp core/text_files_test.cpp eval/eval_test.cpp
          nn/weight_file_test.cpp
  LIBRARIES earshot::nn PkgConfig::sndfile)
earshot_test(enhance-tests SOURCES enhance/enhancer_test.cpp enhance/estimators_test.cpp LIBRARIES earshot::enhance)
earshot_test(diarize-tests SOURCES diarize/diarizer_test.cpp diarize/model_test.cpp LIBRARIES earshot::diarize)
earshot_test(extract-tests SOURCES extract/extractor_test.cpp LIBRARIES earshot::extract earshot::nn)

earshot_test(tool-tests SOURCES apps/batch_test.cpp apps/tools_test.cpp LIBRARIES nlohmann_json::nlohmann_json)
target_compile_definitions(tool-tests PRIVATE EARSHOT_BIN="${PROJECT_BINARY_DIR}/bin")
add_dependencies(tool-tests earshot-enhance earshot-diarize earshot-extract earshot-demo)

if(EARSHOT_LIBTORCH)
  earshot_test(train-tests
    SOURCES train/backends_test.cpp train/training_test.cpp
    LIBRARIES earshot::train earshot::extract earshot::enhance earshot::nn earshot_libtorch)
endif()

earshot_program(pitch-errors bench/pitch_errors.cpp)
target_link_libraries(pitch-errors PRIVATE earshot::enhance earshot::eval)
earshot_program(speed bench/speed.cpp)
target_link_libraries(speed PRIVATE earshot::enhance earshot::diarize earshot::extract earshot_scenes benchmark::benchmark_main)
