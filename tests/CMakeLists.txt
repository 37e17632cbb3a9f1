find_package(GTest REQUIRED CONFIG)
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
target_compile_definitions(earshot_test_support PUBLIC EARSHOT_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(earshot_test_support PUBLIC earshot_scenes GTest::gmock)

earshot_test(core-tests
  SOURCES core/audio_file_test.cpp core/fft_test.cpp core/signal_test.cpp core/text_files_test.cpp eval/eval_test.cpp
          nn/backend_test.cpp nn/sequence_test.cpp nn/weight_file_test.cpp
  LIBRARIES earshot::nn PkgConfig::earshot_c_libraries)
earshot_test(enhance-tests
  SOURCES enhance/enhancer_test.cpp enhance/estimators_test.cpp enhance/neural_test.cpp LIBRARIES earshot::enhance)
if(EARSHOT_SANITIZE)
  target_compile_definitions(enhance-tests PRIVATE EARSHOT_SANITIZED)
endif()
earshot_test(diarize-tests
  SOURCES diarize/beamformer_test.cpp diarize/diarizer_test.cpp diarize/dictionary_test.cpp diarize/model_test.cpp
          diarize/real_meetings_test.cpp pipeline/channels_test.cpp pipeline/diarize_test.cpp
  LIBRARIES earshot::pipeline earshot::nn)
earshot_test(speaker-tests
  SOURCES speaker/clustering_test.cpp speaker/detection_test.cpp speaker/embedding_test.cpp
  LIBRARIES earshot::speaker earshot::nn)
earshot_test(extract-tests
  SOURCES extract/conversation_test.cpp extract/enrolment_test.cpp extract/extractor_test.cpp
  LIBRARIES earshot::extract earshot::nn)

earshot_test(tool-tests
  SOURCES apps/batch_test.cpp apps/docs_test.cpp apps/evaluation_test.cpp apps/formats_test.cpp
          apps/recordings_test.cpp apps/report_test.cpp apps/safety_test.cpp apps/tools_test.cpp apps/voices_test.cpp
  LIBRARIES earshot::speaker nlohmann_json::nlohmann_json)
target_compile_definitions(tool-tests PRIVATE EARSHOT_BIN="${PROJECT_BINARY_DIR}/bin")
if(EARSHOT_SANITIZE)
  target_compile_definitions(tool-tests PRIVATE EARSHOT_SANITIZED)
endif()
add_dependencies(tool-tests
  earshot-enhance earshot-diarize earshot-embed earshot-extract earshot-calibrate earshot-score earshot-simulate earshot-demo)

# All that runs on several threads, so that the thread sanitizer needs no other program.
earshot_test(thread-tests SOURCES apps/threads_test.cpp core/parallel_test.cpp LIBRARIES earshot_apps earshot::enhance)

add_library(earshot_parsers STATIC fuzz/parsers.cpp)
earshot_configure(earshot_parsers)
target_include_directories(earshot_parsers PUBLIC .)
target_link_libraries(earshot_parsers PUBLIC earshot_apps earshot::enhance earshot::eval)
earshot_test(parser-tests SOURCES fuzz/mutation_test.cpp LIBRARIES earshot_parsers earshot::nn)
add_library(earshot_fuzzer OBJECT fuzz/fuzzer.cpp)
earshot_configure(earshot_fuzzer)
target_link_libraries(earshot_fuzzer PUBLIC earshot_parsers)
if(EARSHOT_SANITIZE MATCHES fuzzer)
  earshot_program(fuzz-parsers)
  target_link_libraries(fuzz-parsers PRIVATE earshot_fuzzer)
  target_link_options(fuzz-parsers PRIVATE -fsanitize=fuzzer)
endif()

if(EARSHOT_LIBTORCH)
  earshot_test(train-tests
    SOURCES train/augmentation_test.cpp train/backends_test.cpp train/training_test.cpp
    LIBRARIES earshot::train earshot::extract earshot::enhance earshot::nn earshot_libtorch)
endif()

# Instrumented libraries neither link into a plain program nor say anything about speed.
if(NOT EARSHOT_SANITIZE)
  add_test(NAME Package.Installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check installed ${PROJECT_BINARY_DIR})
  add_subdirectory(bench)
endif()
